# For --backup-credentials. This is the only namespace in which the operator writes Secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: wskctl-credentials-backup
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: wskctl-credentials-backup
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: wskctl-credentials-backup
subjects:
  - kind: ServiceAccount
    name: wskctl-operator
