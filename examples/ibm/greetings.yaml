apiVersion: ibmcloud.ibm.com/v1alpha1
kind: Package
metadata:
  name: greetings
spec:
  parametersFrom:
    - configMapKeyRef: {name: wording}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: wording
data:
  greeting: Good morning
  marks: "3"
---
apiVersion: ibmcloud.ibm.com/v1alpha1
kind: Function
metadata:
  name: greet
spec:
  package: greetings
  runtime: nodejs:default
  webExport: true
  limits: {memory: 128, timeout: 5000}
  parameters:
    - {name: name, value: stranger}
  code: |
    function main({ greeting, name, marks }) {
      return { body: `${greeting}, ${name}${"!".repeat(marks)}` };
    }
---
apiVersion: ibmcloud.ibm.com/v1alpha1
kind: Trigger
metadata:
  name: morning
spec:
  feed: /whisk.system/alarms/alarm
  parameters:
    - {name: cron, value: "0 7 * * *"}
---
apiVersion: ibmcloud.ibm.com/v1alpha1
kind: Rule
metadata:
  name: greet-early
spec:
  trigger: morning
  function: greetings/greet
