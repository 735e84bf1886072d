apiVersion: wskctl.dev/v1alpha1
kind: Package
metadata: {name: status}
spec:
  parameters: {environment: development, region: eu}
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: page}
spec:
  package: status
  code: {path: src/page.js} # relative to this file, in every overlay
  web: true
  limits: {memory: 128Mi, timeout: 10s}
  parametersFrom:
    - configMapRef: {name: status-texts}
