# yaml-language-server: $schema=https://raw.githubusercontent.com/wskctl/wskctl/main/manifests/schema/wskctl.config.schema.json
history: 10
environments:
  staging:
    apihost: openwhisk.example.com
    namespace: status-staging
    path: overlays/staging
  prod:
    apihost: openwhisk.example.com
    namespace: status
    path: overlays/prod
    protected: true
    rollbackOnFailure: true
