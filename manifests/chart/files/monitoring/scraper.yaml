# Prometheus scrapes as this account, which can read metrics and nothing else. Its own
# token can do more, and must not go to an endpoint whose certificate it cannot verify.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: wskctl-metrics
---
apiVersion: v1
kind: Secret
metadata:
  name: wskctl-metrics-token
  annotations:
    kubernetes.io/service-account.name: wskctl-metrics
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: wskctl-metrics-scraper
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: wskctl-metrics-reader
subjects:
  - kind: ServiceAccount
    name: wskctl-metrics
