# For the Prometheus Operator. It is not part of the main kustomization, which
# must also apply to a cluster that lacks its CRDs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: wskctl-system
labels:
  - pairs:
      app.kubernetes.io/part-of: wskctl
resources:
  - scraper.yaml
  - service-monitor.yaml
  - alerts.yaml
