apiVersion: v1
kind: ServiceAccount
metadata:
  name: wskctl-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: wskctl-operator
rules:
  # Patching is for the finalizer.
  - apiGroups: [wskctl.dev]
    resources: [apis, connections, functions, packages, projects, rules, triggers]
    verbs: [get, list, watch, patch]
  # Earlier releases patch a status, and may still be running during an upgrade.
  - apiGroups: [wskctl.dev]
    resources: [apis/status, connections/status, functions/status, packages/status, projects/status, rules/status, triggers/status]
    verbs: [update, patch]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list, watch]
  # For a Project's source.flux. Flux need not be installed.
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [buckets, gitrepositories, ocirepositories]
    verbs: [get, list, watch]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, patch]
  # To tell an uninstall, which leaves OpenWhisk alone, from a deletion.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - apis.wskctl.dev
      - connections.wskctl.dev
      - functions.wskctl.dev
      - packages.wskctl.dev
      - projects.wskctl.dev
      - rules.wskctl.dev
      - triggers.wskctl.dev
    verbs: [get]
  # To check the callers of the metrics and operations endpoints.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: wskctl-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: wskctl-operator
subjects:
  - kind: ServiceAccount
    name: wskctl-operator
