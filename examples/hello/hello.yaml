apiVersion: wskctl.dev/v1alpha1
kind: Package
metadata:
  name: hello
  labels: {wskctl.dev/project: hello}
spec:
  parameters: {greeting: Hello}
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: greet}
spec:
  package: hello
  code: {path: src/greet.js}
  web: true
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: shout}
spec:
  package: hello
  code: {path: src/shout.py}
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: greet-loudly}
spec:
  package: hello
  sequence: [hello/greet, hello/shout]
---
apiVersion: wskctl.dev/v1alpha1
kind: Trigger
metadata: {name: visitor}
spec:
  parameters: {name: visitor}
---
apiVersion: wskctl.dev/v1alpha1
kind: Rule
metadata: {name: welcome}
spec: {trigger: visitor, function: hello/greet-loudly}
