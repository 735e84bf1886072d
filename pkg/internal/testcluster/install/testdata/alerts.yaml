# For promtool test rules. The test writes rules.yaml from the chart's PrometheusRule.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
  - name: a change of leader is not an outage, but a standby alone is
    interval: 1m
    input_series:
      - {series: 'leader_election_master_status{name="wskctl-operator", pod="a"}', values: 1x4 stale}
      - {series: 'leader_election_master_status{name="wskctl-operator", pod="b"}', values: 0x6 1x12 0x20}
      - {series: 'leader_election_master_status{name="another-operator"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 6m, alertname: WskctlOperatorDown}
      - {eval_time: 15m, alertname: WskctlOperatorDown}
      - eval_time: 27m
        alertname: WskctlOperatorDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No wskctl operator is reconciling, or Prometheus cannot scrape it.
              description: Look at the Pods of the Deployment wskctl-operator, and at their logs.

  - name: a Connection that stays down raises one alert
    interval: 1m
    input_series:
      - {series: 'wskctl_connection_up{namespace="shop", name="default", pod="a"}', values: 0x30}
      - {series: 'wskctl_resource_ready{kind="Connection", namespace="shop", name="default", state="Stalled"}', values: 0x30}
      - {series: 'wskctl_connection_up{namespace="blog", name="default", pod="a"}', values: 1x3 0x3 1x30}
    alert_rule_test:
      - {eval_time: 4m, alertname: WskctlConnectionDown}
      - eval_time: 7m
        alertname: WskctlConnectionDown
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, name: default}
            exp_annotations:
              summary: Connection shop/default cannot use its OpenWhisk server.
              description: For the cause, run kubectl -n shop describe wskconn default
      - {eval_time: 25m, alertname: WskctlResourceStalled}
      - {eval_time: 25m, alertname: WskctlResourceNotReady}

  - name: a stalled resource raises one alert, until it is deleted
    interval: 1m
    input_series:
      - {series: 'wskctl_resource_ready{kind="Project", namespace="shop", name="orders", state="Stalled", reason="RolledBack"}', values: 0x25 stale}
    alert_rule_test:
      - {eval_time: 4m, alertname: WskctlResourceStalled}
      - eval_time: 6m
        alertname: WskctlResourceStalled
        exp_alerts:
          - exp_labels: {severity: warning, kind: Project, namespace: shop, name: orders}
            exp_annotations:
              summary: Project shop/orders is stalled, and needs someone to act.
              description: For the cause, run kubectl -n shop describe Project.wskctl.dev orders
      - {eval_time: 20m, alertname: WskctlResourceNotReady}
      - {eval_time: 27m, alertname: WskctlResourceStalled}

  - name: a resource whose trouble changes is still not ready, and a suspended one is left alone
    interval: 1m
    input_series:
      - {series: 'wskctl_resource_ready{kind="Function", namespace="shop", name="pay", state="Reconciling", reason="Retrying"}', values: 0x7 stale}
      - {series: 'wskctl_resource_ready{kind="Function", namespace="shop", name="pay", state="Stalled", reason="Refused"}', values: _x8 0x2 stale}
      - {series: 'wskctl_resource_ready{kind="Function", namespace="shop", name="pay", state="Reconciling", reason="CheckFailed"}', values: _x11 0x9 stale}
      - {series: 'wskctl_resource_ready{kind="Function", namespace="shop", name="pay", state="Ready", reason="Deployed"}', values: _x21 1x20}
      - {series: 'wskctl_resource_ready{kind="Trigger", namespace="shop", name="paused", state="Suspended", reason="Suspended"}', values: 0x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: WskctlResourceNotReady}
      - eval_time: 16m
        alertname: WskctlResourceNotReady
        exp_alerts:
          - exp_labels: {severity: warning, kind: Function, namespace: shop, name: pay}
            exp_annotations:
              summary: Function shop/pay has not been ready for 15 minutes.
              description: For the cause, run kubectl -n shop describe Function.wskctl.dev pay
      - {eval_time: 22m, alertname: WskctlResourceNotReady}
      - {eval_time: 40m, alertname: WskctlResourceNotReady}

  - name: one repair is routine, and an hour of them is not
    interval: 5m
    input_series:
      - {series: 'wskctl_drift_repairs_total{kind="Function"}', values: 0+1x20}
      - {series: 'wskctl_drift_repairs_total{kind="Trigger"}', values: 0 3x20}
    alert_rule_test:
      - {eval_time: 55m, alertname: WskctlDriftKeepsReturning}
      - eval_time: 70m
        alertname: WskctlDriftKeepsReturning
        exp_alerts:
          - exp_labels: {severity: warning, kind: Function}
            exp_annotations:
              summary: Something keeps changing entities of the kind Function that the operator owns.
              description: To see which, run kubectl get events -A --field-selector reason=DriftRepaired
