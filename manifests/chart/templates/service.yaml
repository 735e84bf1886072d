apiVersion: v1
kind: Service
metadata:
  name: wskctl-operator
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "wskctl.operatorLabels" . | nindent 4 }}
spec:
  selector:
    {{- include "wskctl.selector" . | nindent 4 }}
  ports:
    - {name: operations, port: 443, targetPort: operations, appProtocol: https}
    - {name: metrics, port: 8443, targetPort: metrics, appProtocol: https}
