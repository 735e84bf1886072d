apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: wskctl-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [wskctl.dev]
    resources: [apis, connections, functions, functions/scale, packages, projects, rules, triggers]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: wskctl-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [wskctl.dev]
    resources: [apis, connections, functions, packages, projects, rules, triggers]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [wskctl.dev]
    resources: [functions/scale]
    verbs: [get, update, patch]
---
# Bind this to the ServiceAccount that scrapes the metrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: wskctl-metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
