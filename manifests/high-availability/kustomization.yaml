# List this directory under an overlay's components, for a standby replica that a drain cannot evict with the leader.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - pod-disruption-budget.yaml
replicas:
  - {name: wskctl-operator, count: 2}
