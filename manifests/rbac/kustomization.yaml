apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - operator.yaml
  - leader-election.yaml
  - credentials-backup.yaml
  - users.yaml
