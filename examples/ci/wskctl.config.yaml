# yaml-language-server: $schema=https://raw.githubusercontent.com/wskctl/wskctl/main/manifests/schema/wskctl.config.schema.json
name: shop
history: 10
environments:
  preview:
    apihost: openwhisk.example.com
    namespace: shop-previews
    prune: true
  prod:
    apihost: openwhisk.example.com
    namespace: shop
    prune: true
    protected: true
    onDrift: fail
    rollbackOnFailure: true
