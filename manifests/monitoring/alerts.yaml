apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: wskctl-operator
spec:
  # This is a whole rule file, for a Prometheus that runs without the Prometheus Operator.
  groups:
    - name: wskctl
      rules:
        - alert: WskctlOperatorDown
          expr: absent(leader_election_master_status{name=~"wskctl-operator.*"} == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No wskctl operator is reconciling, or Prometheus cannot scrape it.
            description: Look at the Pods of the Deployment wskctl-operator, and at their logs.

        # The aggregations keep an alert pending while a reason changes, and leave the Pod's labels out.
        - alert: WskctlConnectionDown
          expr: max by (namespace, name) (wskctl_connection_up) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Connection {{ $labels.namespace }}/{{ $labels.name }} cannot use its OpenWhisk server.
            description: For the cause, run kubectl -n {{ $labels.namespace }} describe wskconn {{ $labels.name }}

        - alert: WskctlResourceStalled
          expr: max by (kind, namespace, name) (wskctl_resource_ready{kind!="Connection", state="Stalled"}) == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} is stalled, and needs someone to act."
            description: For the cause, run kubectl -n {{ $labels.namespace }} describe {{ $labels.kind }}.wskctl.dev {{ $labels.name }}

        # Only a resource that stays stalled is left to the alert above. One that stalls now and then would escape both.
        - alert: WskctlResourceNotReady
          expr: |
            max by (kind, namespace, name) (wskctl_resource_ready{kind!="Connection", state!="Suspended"}) == 0
            unless on (kind, namespace, name) ALERTS{alertname="WskctlResourceStalled", alertstate="firing"}
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has not been ready for 15 minutes."
            description: For the cause, run kubectl -n {{ $labels.namespace }} describe {{ $labels.kind }}.wskctl.dev {{ $labels.name }}

        - alert: WskctlDriftKeepsReturning
          expr: sum by (kind) (increase(wskctl_drift_repairs_total[15m])) > 0
          for: 1h
          labels: {severity: warning}
          annotations:
            summary: Something keeps changing entities of the kind {{ $labels.kind }} that the operator owns.
            description: To see which, run kubectl get events -A --field-selector reason=DriftRepaired
