{{- if .Values.serviceMonitor.enabled }}
{{- include "wskctl.copy" (dict "root" . "file" "files/monitoring/scraper.yaml") }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: wskctl-operator
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "wskctl.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "wskctl.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      scheme: https
      interval: {{ .Values.serviceMonitor.interval }}
      honorLabels: true
      authorization:
        credentials: {name: wskctl-metrics-token, key: token}
      tlsConfig:
        {{- with .Values.tls.secretName }}
        ca:
          secret: {name: {{ quote . }}, key: ca.crt}
        serverName: wskctl-operator.{{ $.Release.Namespace }}.svc
        {{- else }}
        insecureSkipVerify: true
        {{- end }}
{{- end }}
