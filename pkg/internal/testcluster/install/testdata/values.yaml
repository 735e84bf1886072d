image:
  repository: registry.example.com/operator
  tag: "1.10"
  digest: sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
  pullPolicy: Always
imagePullSecrets: [{name: registry}]
cluster: "prod: #1"
backupCredentials: false
npmRegistry: https://npm.example.com
buildMemory: 1Gi
concurrentBuilds: 3
extraArgs: ["--secret-selector=wskctl in (a, b)"]
extraEnv: [{name: SSL_CERT_DIR, value: /certificates}]
resources: {limits: {memory: 4Gi}}
goMemoryLimit: 2GiB
scratchSize: 20Gi
extraVolumes: [{name: certificates, configMap: {name: authorities}}]
extraVolumeMounts: [{name: certificates, mountPath: /certificates}]
podSecurityContext: {runAsUser: null, runAsGroup: null}
podAnnotations: {note: "true"}
podLabels: {team: platform, app.kubernetes.io/name: not-the-selector}
priorityClassName: high
nodeSelector: {pool: system}
tolerations: [{key: system, operator: Exists}]
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: node}]
topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
crds: {install: false}
tls: {secretName: serving}
serviceMonitor: {interval: 1m, labels: {release: monitors}}
prometheusRule: {labels: {release: rules}}
