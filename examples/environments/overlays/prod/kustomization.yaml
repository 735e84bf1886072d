resources:
  - ../../base
labels:
  - pairs: {wskctl.dev/project: status-prod}
patches:
  - path: prod.yaml
