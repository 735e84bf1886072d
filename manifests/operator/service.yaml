apiVersion: v1
kind: Service
metadata:
  name: wskctl-operator
spec:
  ports:
    - {name: operations, port: 443, targetPort: operations, appProtocol: https}
    - {name: metrics, port: 8443, targetPort: metrics, appProtocol: https}
