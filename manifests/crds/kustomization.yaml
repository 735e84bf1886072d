# The definitions are generated from pkg/apis by make generate.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/part-of: wskctl
resources:
  - wskctl.dev_apis.yaml
  - wskctl.dev_connections.yaml
  - wskctl.dev_functions.yaml
  - wskctl.dev_packages.yaml
  - wskctl.dev_projects.yaml
  - wskctl.dev_rules.yaml
  - wskctl.dev_triggers.yaml
