{{- if .Values.prometheusRule.enabled }}
{{- $metadata := dict "labels" .Values.prometheusRule.labels }}
{{- include "wskctl.copy" (dict "root" . "file" "files/monitoring/alerts.yaml" "metadata" $metadata) }}
{{- end }}
