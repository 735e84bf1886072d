image:
  repository: ghcr.io/wskctl/wskctl-operator
  # The default is the chart's appVersion.
  tag: ""
  # A digest, sha256:…, pins the image whatever the tag.
  digest: ""
  pullPolicy: ""
imagePullSecrets: []

# This cluster's name in the marks that the operator writes. Clusters that share an OpenWhisk
# namespace need different ones. Never change it: what is deployed belongs to the old name.
cluster: ""
# Keeps a copy of each Connection's credentials in the release's namespace, to clean
# up after a Kubernetes namespace that is deleted while the operator restarts.
backupCredentials: true
# These three set the flags of the same names. Empty or zero leaves a flag's default.
npmRegistry: ""
buildMemory: ""
concurrentBuilds: 0
# More flags for the operator, such as --log-level=debug.
extraArgs: []
extraEnv: []

# One replica reconciles, and the others stand by.
replicas: 1
# The memory limit must cover goMemoryLimit, and buildMemory for each of concurrentBuilds.
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 2Gi}
# The operator's own share, as GOMEMLIMIT.
goMemoryLimit: 1GiB
# Bounds the volume that holds each Project's checkout, npm packages, and code while it is deployed.
scratchSize: 8Gi
extraVolumes: []
extraVolumeMounts: []
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []

crds:
  # Installs and upgrades the CRDs. An uninstall always leaves them.
  install: true

tls:
  # A kubernetes.io/tls Secret for the metrics and operations endpoints, in place of a self-signed
  # certificate. For the ServiceMonitor it needs ca.crt, and the name wskctl-operator.NAMESPACE.svc.
  secretName: ""

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

# These two need the Prometheus Operator's CRDs. Their labels are for a Prometheus that selects by them.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
prometheusRule:
  enabled: false
  labels: {}
