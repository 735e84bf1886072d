apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: wskctl-system
labels:
  - pairs:
      app.kubernetes.io/part-of: wskctl
resources:
  - crds
  - rbac
  - operator
