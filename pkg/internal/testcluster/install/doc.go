// Package install tests the directory manifests on a real API server: that kubectl
// and helm install it, what its roles allow, what its schemas accept, that the
// operator runs as it says, and when its alerts fire.
package install
