apiVersion: apps/v1
kind: Deployment
metadata:
  name: wskctl-operator
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "wskctl.operatorLabels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "wskctl.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "wskctl.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: wskctl-operator
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "wskctl.image" . | quote }}
          {{- with .Values.image.pullPolicy }}
          imagePullPolicy: {{ . }}
          {{- end }}
          args:
            - --leader-elect
            {{- if .Values.backupCredentials }}
            - --backup-credentials
            {{- end }}
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8443
            - --operations-bind-address=:8444
            {{- with .Values.cluster }}
            - {{ printf "--cluster=%s" . | quote }}
            {{- end }}
            {{- with .Values.npmRegistry }}
            - {{ printf "--npm-registry=%s" . | quote }}
            {{- end }}
            {{- with .Values.buildMemory }}
            - {{ printf "--build-memory=%s" . | quote }}
            {{- end }}
            {{- with .Values.concurrentBuilds }}
            - --concurrent-builds={{ . }}
            {{- end }}
            {{- if .Values.tls.secretName }}
            - --cert-dir=/tls
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: GOMEMLIMIT
              value: {{ quote .Values.goMemoryLimit }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: health, containerPort: 8081}
            - {name: metrics, containerPort: 8443}
            - {name: operations, containerPort: 8444}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            initialDelaySeconds: 15
            periodSeconds: 20
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            {{- if .Values.tls.secretName }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: {{ quote .Values.scratchSize }}}
        {{- with .Values.tls.secretName }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
