apiVersion: wskctl.dev/v1alpha1
kind: Connection
metadata: {name: whisk}
spec:
  apihost: openwhisk.example.com
  secretRef: {name: secrets}
---
apiVersion: wskctl.dev/v1alpha1
kind: Package
metadata: {name: package}
spec:
  connectionRef: {name: whisk}
  parametersFrom: [{secretRef: {name: secrets}}, {configMapRef: {name: values}}]
  envFrom: [{secretRef: {name: secrets}}, {configMapRef: {name: values}}]
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: stored}
spec:
  connectionRef: {name: whisk}
  runtime: nodejs:default
  code: {configMapRef: {name: values}, key: k}
  web: true
  webAuth: {secretRef: {name: secrets}, key: k}
  parametersFrom: [{secretRef: {name: secrets}}, {configMapRef: {name: values}}]
  envFrom: [{secretRef: {name: secrets}}, {configMapRef: {name: values}}]
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: downloaded}
spec:
  connectionRef: {name: whisk}
  code:
    url: https://files.example.com/f.js
    sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    secretRef: {name: secrets}
  web: true
  webAuth: {configMapRef: {name: values}, key: k}
---
apiVersion: wskctl.dev/v1alpha1
kind: Trigger
metadata: {name: trigger}
spec:
  connectionRef: {name: whisk}
  parametersFrom: [{secretRef: {name: secrets}}, {configMapRef: {name: values}}]
  feed:
    name: /other/feeds/feed
    parametersFrom: [{secretRef: {name: secrets}}, {configMapRef: {name: values}}]
---
apiVersion: wskctl.dev/v1alpha1
kind: Rule
metadata: {name: rule}
spec:
  connectionRef: {name: whisk}
  trigger: p-trigger
  function: p-stored
---
apiVersion: wskctl.dev/v1alpha1
kind: Project
metadata: {name: project}
spec:
  connectionRef: {name: whisk}
  source:
    git: {url: "https://git.example.com/shop", secretRef: {name: secrets}}
  variablesFrom: [{secretRef: {name: secrets}}, {configMapRef: {name: values}}]
