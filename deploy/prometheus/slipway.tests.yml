# For `promtool test rules`. Each alert is quiet while all is well, and fires once it is not.
rule_files: [slipway.rules.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="slipway",service="talos"}', values: 1x4 0x30}
    alert_rule_test:
      - {alertname: SlipwayInstanceDown, eval_time: 4m}
      - alertname: SlipwayInstanceDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: slipway, service: talos, severity: warning}
            exp_annotations:
              summary: An instance of talos does not answer.
              runbook_url: docs/operations/runbooks.md#slipwayinstancedown
  - interval: 1m
    input_series:
      - {series: 'slipway_resources_held{kind="Cluster"}', values: 0x4 stale}
    alert_rule_test:
      - {alertname: SlipwayGatewayMissing, eval_time: 4m}
      - alertname: SlipwayGatewayMissing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No gateway has started, so no spec is taken and the fleet is not counted.
              runbook_url: docs/operations/runbooks.md#slipwaygatewaymissing
  - interval: 1m
    input_series:
      - {series: 'slipway_shards_held{service="talos",instance="a"}', values: 16x35}
      - {series: 'slipway_shards_held{service="talos",instance="b"}', values: 16x4 0x30}
    alert_rule_test:
      - {alertname: SlipwayShardsUnheld, eval_time: 4m}
      - alertname: SlipwayShardsUnheld
        eval_time: 30m
        exp_alerts:
          - exp_labels: {service: talos, severity: critical}
            exp_annotations:
              summary: Some resources of talos have no instance that acts on them.
              runbook_url: docs/operations/runbooks.md#slipwayshardsunheld
  - interval: 1m
    input_series:
      - {series: 'slipway_outbox_age_seconds{service="gateway"}', values: 0x4 60+60x30}
    alert_rule_test:
      - {alertname: SlipwayOutboxStuck, eval_time: 4m}
      - alertname: SlipwayOutboxStuck
        eval_time: 30m
        exp_alerts:
          - exp_labels: {service: gateway, severity: critical}
            exp_annotations:
              summary: Kafka does not take the events of gateway.
              runbook_url: docs/operations/runbooks.md#slipwayoutboxstuck
  - interval: 1m
    input_series:
      - {series: 'slipway_event_lag_seconds_bucket{topic="slipway.spec",le="10.0"}', values: 0+10x5 50x30}
      - {series: 'slipway_event_lag_seconds_bucket{topic="slipway.spec",le="60.0"}', values: 0+10x35}
      - {series: 'slipway_event_lag_seconds_bucket{topic="slipway.spec",le="+Inf"}', values: 0+10x35}
    alert_rule_test:
      - {alertname: SlipwayLagging, eval_time: 4m}
      - alertname: SlipwayLagging
        eval_time: 30m
        exp_alerts:
          - exp_labels: {topic: slipway.spec, severity: warning}
            exp_annotations:
              summary: Records lie on slipway.spec for over 10 s before they are taken.
              runbook_url: docs/operations/runbooks.md#slipwaylagging
  - interval: 1m
    input_series:
      - {series: 'slipway_queue_depth{service="reconciler"}', values: 3x4 500x30}
    alert_rule_test:
      - {alertname: SlipwayQueueBacklog, eval_time: 4m}
      - alertname: SlipwayQueueBacklog
        eval_time: 30m
        exp_alerts:
          - exp_labels: {service: reconciler, severity: warning}
            exp_annotations:
              summary: Resources of reconciler wait for a thread.
              runbook_url: docs/operations/runbooks.md#slipwayqueuebacklog
  - interval: 1m
    input_series:
      - {series: 'slipway_dead_letters_total{topic="slipway.spec"}', values: _x10 1x25}
    alert_rule_test:
      - {alertname: SlipwayDeadLetters, eval_time: 4m}
      - alertname: SlipwayDeadLetters
        eval_time: 30m
        exp_alerts:
          - exp_labels: {topic: slipway.spec, severity: warning}
            exp_annotations:
              summary: A record on slipway.spec could not be read, and was not applied.
              runbook_url: docs/operations/runbooks.md#slipwaydeadletters
  - interval: 1m
    input_series:
      - {series: 'slipway_contract_breaches_total{service="addons"}', values: 0x10 1x25}
    alert_rule_test:
      - {alertname: SlipwayContractBreached, eval_time: 4m}
      - alertname: SlipwayContractBreached
        eval_time: 30m
        exp_alerts:
          - exp_labels: {service: addons, severity: warning}
            exp_annotations:
              summary: A run of addons did not account for every object.
              runbook_url: docs/operations/runbooks.md#slipwaycontractbreached
  - interval: 1m
    input_series:
      - {series: 'slipway_resource_state_seconds{kind="Application",namespace="shop",name="web",state="failed",reason="InvalidSource"}', values: _x5 0+60x30}
      - {series: 'slipway_resource_state_seconds{kind="Application",namespace="shop",name="web",state="failed",reason="InvalidSource",instance="b"}', values: _x5 0+60x30}
      - {series: 'slipway_resource_state_seconds{kind="Application",namespace="shop",name="slow",state="waiting",reason="Fetching"}', values: 300+60x35}
    alert_rule_test:
      - {alertname: SlipwayResourceFailed, eval_time: 4m}
      - alertname: SlipwayResourceFailed
        eval_time: 30m
        exp_alerts:
          - exp_labels: {kind: Application, namespace: shop, name: web, reason: InvalidSource, severity: warning}
            exp_annotations:
              summary: Application shop/web has failed (InvalidSource).
              runbook_url: docs/operations/runbooks.md#slipwayresourcefailed
  - interval: 1m
    input_series:
      - {series: 'slipway_resource_state_seconds{kind="Machine",namespace="shop",name="edge-1",state="waiting",reason="NoHostFits"}', values: 3300+60x35}
      - {series: 'slipway_resource_state_seconds{kind="Rollout",namespace="shop",name="web-1",state="waiting",reason="AwaitingDuration"}', values: 9000+60x35}
    alert_rule_test:
      - {alertname: SlipwayResourceStuck, eval_time: 4m}
      - alertname: SlipwayResourceStuck
        eval_time: 30m
        exp_alerts:
          - exp_labels: {kind: Machine, namespace: shop, name: edge-1, reason: NoHostFits, severity: warning}
            exp_annotations:
              summary: Machine shop/edge-1 has waited for the same thing for over an hour (NoHostFits).
              runbook_url: docs/operations/runbooks.md#slipwayresourcestuck
  - interval: 1m
    input_series:
      - {series: 'slipway_resource_state_seconds{kind="Application",namespace="shop",name="web",state="held",reason="PruneHeld"}', values: _x5 0+60x30}
    alert_rule_test:
      - {alertname: SlipwayApprovalWaiting, eval_time: 4m}
      - alertname: SlipwayApprovalWaiting
        eval_time: 30m
        exp_alerts:
          - exp_labels: {kind: Application, namespace: shop, name: web, reason: PruneHeld, severity: info}
            exp_annotations:
              summary: Application shop/web waits for approval (PruneHeld).
              runbook_url: docs/operations/runbooks.md#slipwayapprovalwaiting
  - interval: 1m
    input_series:
      - {series: 'slipway_resource_state_seconds{kind="Fleet",namespace="shop",name="stores",state="stalled",reason="Releasing"}', values: 3300+60x35}
    alert_rule_test:
      - {alertname: SlipwayReleaseStalled, eval_time: 4m}
      - alertname: SlipwayReleaseStalled
        eval_time: 30m
        exp_alerts:
          - exp_labels: {kind: Fleet, namespace: shop, name: stores, reason: Releasing, severity: warning}
            exp_annotations:
              summary: Fleet shop/stores has not moved its release for over an hour (Releasing).
              runbook_url: docs/operations/runbooks.md#slipwayreleasestalled
  - interval: 1m
    input_series:
      - {series: 'slipway_resource_state_seconds{kind="Rollout",namespace="shop",name="web-1",state="rolledBack",reason="ObjectiveFailed"}', values: _x10 0+60x25}
    alert_rule_test:
      - {alertname: SlipwayRolledBack, eval_time: 4m}
      - alertname: SlipwayRolledBack
        eval_time: 30m
        exp_alerts:
          - exp_labels: {kind: Rollout, namespace: shop, name: web-1, reason: ObjectiveFailed, severity: info}
            exp_annotations:
              summary: Rollout shop/web-1 was rolled back (ObjectiveFailed).
              runbook_url: docs/operations/runbooks.md#slipwayrolledback
  - interval: 1m
    input_series:
      - {series: 'slipway_longest_state_seconds{kind="Application",state="failed",reason="InvalidSource"}', values: 0+60x35}
      - {series: 'slipway_resource_state_seconds{kind="Application",namespace="shop",name="web",state="failed",reason="InvalidSource"}', values: _x15 0+60x20}
    alert_rule_test:
      - alertname: SlipwayResourceFailed
        eval_time: 10m
        exp_alerts:
          - exp_labels: {kind: Application, reason: InvalidSource, severity: warning}
            exp_annotations:
              summary: Application has failed (InvalidSource).
              runbook_url: docs/operations/runbooks.md#slipwayresourcefailed
      - alertname: SlipwayResourceFailed
        eval_time: 30m
        exp_alerts:
          - exp_labels: {kind: Application, namespace: shop, name: web, reason: InvalidSource, severity: warning}
            exp_annotations:
              summary: Application shop/web has failed (InvalidSource).
              runbook_url: docs/operations/runbooks.md#slipwayresourcefailed
