# TypeScript with npm packages, which a Project builds in the cluster just as wskctl does on a laptop.
#
#   wskctl test examples/invoices
#   kubectl apply -f examples/project/invoices.yaml
apiVersion: wskctl.dev/v1alpha1
kind: Package
metadata:
  name: invoices
  labels: {wskctl.dev/project: invoices}
spec:
  parameters: {taxRate: "0.19"}
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: issue}
spec:
  package: invoices
  code: {path: src/issue.ts, install: true}
  checks:
    - name: adds the tax and a month to pay
      parameters: {date: "2030-01-31", lines: [{price: "0.10", quantity: 3}]}
      expect: {net: "0.30", gross: "0.36", due: "2030-02-28"}
---
apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: remind}
spec:
  package: invoices
  code: {path: src/remind.ts, install: true}
  checks:
    - name: counts the days
      parameters: {date: "2030-01-31", today: "2030-03-03"}
      expect: {daysLate: 3}
