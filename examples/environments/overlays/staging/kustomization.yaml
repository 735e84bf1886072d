resources:
  - ../../base
labels:
  - pairs: {wskctl.dev/project: status-staging}
configMapGenerator:
  - name: status-texts
    behavior: merge
    literals:
      - message=Expect surprises
patches:
  - target: {kind: Package, name: status}
    patch: |-
      - op: replace
        path: /spec/parameters/environment
        value: staging
