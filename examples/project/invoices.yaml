# The operator installs this directory's npm packages, bundles its TypeScript and runs its checks.
# The namespace needs a Connection called default. Put your own URL here.
apiVersion: wskctl.dev/v1alpha1
kind: Project
metadata: {name: invoices}
spec:
  source:
    git:
      url: https://github.com/wskctl/wskctl
      ref: {branch: main}
  path: examples/invoices
  prune: true
