apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: wskctl-operator
    includeSelectors: true
resources:
  - namespace.yaml
  - deployment.yaml
  - service.yaml
