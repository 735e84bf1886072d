resources: [app.yaml]
namePrefix: p-
namespace: shop
secretGenerator:
  - {name: secrets, literals: [k=hunter2]}
configMapGenerator:
  - {name: values, literals: [k=text]}
