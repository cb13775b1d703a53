# Prometheus's alert rules for Conclave. docs/operations/operations.md says what each metric means.
groups:
  - name: conclave
    rules:
      - alert: ConclaveDown
        expr: absent(conclave_healthy) or max(conclave_healthy) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Conclave cannot serve runs
          description: Run 'conclave status', which names the broker, database or service that is away.

      - alert: ConclaveServiceMissing
        expr: max by (service) (conclave_service_instances) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No {{ $labels.service }} is running"
          description: Start it, and read its log for why it stopped.

      - alert: ConclaveLoopDead
        expr: conclave_loop_alive == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The loop {{ $labels.loop }} of {{ $labels.service }} has died"
          description: Restart that process, and look in its log for 'A thread has died'.

      - alert: ConclaveNoIsolatingBackend
        expr: max(conclave_backend_managers{backend!="process"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No manager can make a sandbox
          description: Run 'conclave doctor', which gives the fix for each backend.

      - alert: ConclaveConsumerBehind
        expr: max by (group) (conclave_consumer_lag) > 10000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The consumer group {{ $labels.group }} is far behind"
          description: Look in its service's log for 'Retrying a batch'. If there is none, add an instance.

      - alert: ConclaveDeadLetters
        expr: max(conclave_dead_letters) > max(conclave_dead_letters offset 15m)
        labels: {severity: warning}
        annotations:
          summary: Records were set aside as dead letters
          description: Run 'conclave dead-letters list' for their origin and the reason.

      - alert: ConclaveRunsFailing
        expr: |
          sum(increase(conclave_runs_finished_total{status="failed"}[30m])) >= 5
          and sum(increase(conclave_runs_finished_total{status="failed"}[30m]))
            > sum(increase(conclave_runs_finished_total{status="succeeded"}[30m]))
        labels: {severity: warning}
        annotations:
          summary: More runs fail than succeed
          description: The dashboard shows why their agents fail, and 'conclave show RUN' gives each message.

      - alert: ConclaveAttemptsLost
        expr: sum(increase(conclave_attempts_retried_total[15m])) >= 3
        labels: {severity: warning}
        annotations:
          summary: Attempts are lost and run again, which costs twice
          description: A manager restarts or is cut off. Read the managers' logs.

      - alert: ConclaveSlowStarts
        expr: histogram_quantile(0.95, sum by (le, backend) (rate(conclave_agent_start_seconds_bucket[15m]))) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Agents on {{ $labels.backend }} take over 30 s to start"
          description: Pull their images beforehand, and look at the load of the engine.

      - alert: ConclaveSlotsFull
        expr: |
          sum(max by (environment) (conclave_agents_active{status="running"})) >= max(conclave_slots)
          and max(conclave_agents_active{status="queued"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Agents have waited for a slot for half an hour
          description: Raise sandbox.slots, or add a node.

      - alert: ConclaveProviderFailing
        expr: |
          sum by (provider) (rate(conclave_model_call_seconds_count{outcome!="ok"}[10m]))
            / sum by (provider) (rate(conclave_model_call_seconds_count[10m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over a quarter of the calls to {{ $labels.provider }} fail"
          description: Run 'conclave doctor' on the gateway's machine to check its key.

      - alert: ConclaveHighSpend
        expr: sum(increase(conclave_cost_usd_total[1h])) > 100
        labels: {severity: warning}
        annotations:
          summary: Runs have cost over $100 in an hour
          description: Run 'conclave freeze' to stop all spending, or change this rule to suit your budget.
