# Try it: wskctl dev examples/environments/overlays/staging
resources:
  - status.yaml
configMapGenerator:
  - name: status-texts
    literals:
      - message=All is well
# wskctl knows these references by itself; kubectl, Flux and Argo CD need the file.
configurations:
  - references.yaml
