# The same with Argo CD, which needs the health checks in manifests/argocd.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: argocd}
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop.git
    path: examples/rendered/resources
  destination: {server: "https://kubernetes.default.svc", namespace: shop}
  syncPolicy:
    automated: {prune: true}
    syncOptions: [PruneLast=true] # old code goes once no function points to it
