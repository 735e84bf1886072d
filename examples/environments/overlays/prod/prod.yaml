# Maps merge, so region and timeout keep the base's values.
apiVersion: wskctl.dev/v1alpha1
kind: Package
metadata: {name: status}
spec:
  parameters: {environment: production}
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: page}
spec:
  limits: {memory: 256Mi}
