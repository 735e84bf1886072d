# What values.yaml changes in the default Pod.
metadata:
  labels: {team: platform}
  annotations: {note: "true"}
spec:
  imagePullSecrets: [{name: registry}]
  securityContext: {runAsUser: null, runAsGroup: null}
  priorityClassName: high
  nodeSelector: {pool: system}
  tolerations: [{key: system, operator: Exists}]
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: node}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
  containers:
    - image: registry.example.com/operator:1.10@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
      imagePullPolicy: Always
      args:
        - --leader-elect
        - --health-probe-bind-address=:8081
        - --metrics-bind-address=:8443
        - --operations-bind-address=:8444
        - "--cluster=prod: #1"
        - --npm-registry=https://npm.example.com
        - --build-memory=1Gi
        - --concurrent-builds=3
        - --cert-dir=/tls
        - --secret-selector=wskctl in (a, b)
      env:
        - {name: GOMEMLIMIT, value: 2GiB}
        - {name: SSL_CERT_DIR, value: /certificates}
      resources: {limits: {memory: 4Gi}}
      volumeMounts:
        - {name: scratch, mountPath: /tmp}
        - {name: tls, mountPath: /tls, readOnly: true}
        - {name: certificates, mountPath: /certificates}
  volumes:
    - {name: scratch, emptyDir: {sizeLimit: 20Gi}}
    - {name: tls, secret: {secretName: serving}}
    - {name: certificates, configMap: {name: authorities}}
