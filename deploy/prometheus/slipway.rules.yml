# docs/operations/monitor.md says how to load these, and how to point the links at your copy of the manual.
groups:
  - name: slipway
    rules:
      - alert: SlipwayInstanceDown
        expr: up{job="slipway"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An instance of {{ $labels.service }} does not answer.
          runbook_url: docs/operations/runbooks.md#slipwayinstancedown
      - alert: SlipwayGatewayMissing
        expr: absent(slipway_resources_held)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No gateway has started, so no spec is taken and the fleet is not counted.
          runbook_url: docs/operations/runbooks.md#slipwaygatewaymissing
      - alert: SlipwayShardsUnheld
        expr: sum by (service) (slipway_shards_held) < 32
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Some resources of {{ $labels.service }} have no instance that acts on them.
          runbook_url: docs/operations/runbooks.md#slipwayshardsunheld
      - alert: SlipwayOutboxStuck
        expr: max by (service) (slipway_outbox_age_seconds) > 60
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Kafka does not take the events of {{ $labels.service }}.
          runbook_url: docs/operations/runbooks.md#slipwayoutboxstuck
      - alert: SlipwayLagging
        expr: histogram_quantile(0.9, sum by (le, topic) (rate(slipway_event_lag_seconds_bucket[5m]))) > 10
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Records lie on {{ $labels.topic }} for over 10 s before they are taken.
          runbook_url: docs/operations/runbooks.md#slipwaylagging
      - alert: SlipwayQueueBacklog
        expr: sum by (service) (slipway_queue_depth) > 100
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Resources of {{ $labels.service }} wait for a thread.
          runbook_url: docs/operations/runbooks.md#slipwayqueuebacklog
      - alert: SlipwayDeadLetters
        expr: >-
          sum by (topic) (slipway_dead_letters_total unless slipway_dead_letters_total offset 30m) > 0
          or sum by (topic) (increase(slipway_dead_letters_total[30m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A record on {{ $labels.topic }} could not be read, and was not applied.
          runbook_url: docs/operations/runbooks.md#slipwaydeadletters
      - alert: SlipwayContractBreached
        expr: sum by (service) (increase(slipway_contract_breaches_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A run of {{ $labels.service }} did not account for every object.
          runbook_url: docs/operations/runbooks.md#slipwaycontractbreached
      # The names need a token. Without one, the alerts still fire, with only a kind and a reason.
      - record: slipway:resource_state_seconds
        expr: slipway_resource_state_seconds or on (kind, state, reason) slipway_longest_state_seconds
      - alert: SlipwayResourceFailed
        expr: max by (kind, namespace, name, reason) (slipway:resource_state_seconds{state="failed"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ with $labels.name }}{{ $labels.namespace }}/{{ . }} {{ end }}has failed ({{ $labels.reason }})."
          runbook_url: docs/operations/runbooks.md#slipwayresourcefailed
      - alert: SlipwayResourceStuck
        expr: max by (kind, namespace, name, reason) (slipway:resource_state_seconds{state="waiting",kind!~"Fleet|Host|Rollout"}) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ with $labels.name }}{{ $labels.namespace }}/{{ . }} {{ end }}has waited for the same thing for over an hour ({{ $labels.reason }})."
          runbook_url: docs/operations/runbooks.md#slipwayresourcestuck
      - alert: SlipwayApprovalWaiting
        expr: max by (kind, namespace, name, reason) (slipway:resource_state_seconds{state="held"})
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.kind }} {{ with $labels.name }}{{ $labels.namespace }}/{{ . }} {{ end }}waits for approval ({{ $labels.reason }})."
          runbook_url: docs/operations/runbooks.md#slipwayapprovalwaiting
      - alert: SlipwayReleaseStalled
        expr: max by (kind, namespace, name, reason) (slipway:resource_state_seconds{state="stalled"}) > 3600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.kind }} {{ with $labels.name }}{{ $labels.namespace }}/{{ . }} {{ end }}has not moved its release for over an hour ({{ $labels.reason }})."
          runbook_url: docs/operations/runbooks.md#slipwayreleasestalled
      - alert: SlipwayRolledBack
        expr: max by (kind, namespace, name, reason) (slipway:resource_state_seconds{state="rolledBack"})
        for: 1m
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.kind }} {{ with $labels.name }}{{ $labels.namespace }}/{{ . }} {{ end }}was rolled back ({{ $labels.reason }})."
          runbook_url: docs/operations/runbooks.md#slipwayrolledback
