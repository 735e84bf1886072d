// Package gitops tests what is shipped for kustomize, Flux and Argo CD, with the
// libraries that those programs use.
package gitops
