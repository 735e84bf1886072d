apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: wskctl-operator
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: wskctl-operator
  endpoints:
    - port: metrics
      scheme: https
      interval: 30s
      # Without this, the operator's namespace would replace that of each resource.
      honorLabels: true
      authorization:
        credentials: {name: wskctl-metrics-token, key: token}
      tlsConfig:
        # The operator's certificate is self-signed unless it is given --cert-dir.
        insecureSkipVerify: true
