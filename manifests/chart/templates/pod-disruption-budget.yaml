{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wskctl-operator
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "wskctl.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ toJson .Values.podDisruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "wskctl.selector" . | nindent 6 }}
{{- end }}
