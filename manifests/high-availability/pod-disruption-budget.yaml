apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wskctl-operator
  namespace: wskctl-system
  labels:
    app.kubernetes.io/part-of: wskctl
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: wskctl-operator
