# Flux applies resources/, which is what wskctl render examples/shop prints.
# The namespace needs a Connection called default, and the Secret payments.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: examples/rendered/resources
  targetNamespace: shop
  interval: 10m
  prune: true
  wait: true # until OpenWhisk matches
