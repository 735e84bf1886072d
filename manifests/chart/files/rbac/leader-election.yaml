apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: wskctl-leader-election
rules:
  # No resourceNames, since each shard has a lease of its own.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: wskctl-leader-election
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: wskctl-leader-election
subjects:
  - kind: ServiceAccount
    name: wskctl-operator
