# For 'promtool test rules': a healthy platform raises no alert, and each fault raises its own.
rule_files: [../../../../infra/monitoring/rules.yaml]
evaluation_interval: 1m
tests:
  - name: healthy and busy
    interval: 1m
    input_series:
      - {series: conclave_healthy, values: 1x40}
      - {series: 'conclave_service_instances{service="gateway"}', values: 1x40}
      - {series: 'conclave_backend_managers{backend="docker"}', values: 0x40}
      - {series: 'conclave_backend_managers{backend="bubblewrap"}', values: 1x40}
      - {series: 'conclave_consumer_lag{group="audit"}', values: 50x40}
      - {series: conclave_dead_letters, values: 2x40}
      - {series: 'conclave_runs_finished_total{status="failed"}', values: 0+1x40}
      - {series: 'conclave_runs_finished_total{status="succeeded"}', values: 0+9x40}
      - {series: conclave_attempts_retried_total, values: 4x40}
      - {series: 'conclave_agent_start_seconds_bucket{le="1"}', values: 0+9x40}
      - {series: 'conclave_agent_start_seconds_bucket{le="+Inf"}', values: 0+9x40}
      - {series: 'conclave_agents_active{status="running",instance="a"}', values: 10x40}
      - {series: 'conclave_agents_active{status="running",instance="b"}', values: 10x40}
      - {series: 'conclave_agents_active{status="queued"}', values: 3x40}
      - {series: conclave_slots, values: 16x40}
      - {series: 'conclave_model_call_seconds_count{provider="a",outcome="ok"}', values: 0+9x40}
      - {series: 'conclave_model_call_seconds_count{provider="a",outcome="error"}', values: 0+1x40}
      - {series: conclave_cost_usd_total, values: 0+1x40}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 40m, exp_samples: []}

  - name: everything wrong
    interval: 1m
    input_series:
      - {series: 'conclave_service_instances{service="gateway"}', values: 0x40}
      - {series: 'conclave_backend_managers{backend="docker"}', values: 0x40}
      - {series: 'conclave_backend_managers{backend="process"}', values: 1x40}
      - {series: 'conclave_consumer_lag{group="audit"}', values: 0+1000x40}
      - {series: conclave_dead_letters, values: 0x30 1x10}
      - {series: 'conclave_runs_finished_total{status="failed"}', values: 0+1x40}
      - {series: 'conclave_runs_finished_total{status="succeeded"}', values: 0x40}
      - {series: conclave_attempts_retried_total, values: 0+1x40}
      - {series: 'conclave_agent_start_seconds_bucket{le="30"}', values: 0x40}
      - {series: 'conclave_agent_start_seconds_bucket{le="60"}', values: 0+1x40}
      - {series: 'conclave_agent_start_seconds_bucket{le="+Inf"}', values: 0+1x40}
      - {series: 'conclave_agents_active{status="running"}', values: 16x40}
      - {series: 'conclave_agents_active{status="queued"}', values: 3x40}
      - {series: conclave_slots, values: 16x40}
      - {series: 'conclave_model_call_seconds_count{provider="a",outcome="error"}', values: 0+1x40}
      - {series: conclave_cost_usd_total, values: 0+5x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="ConclaveDown"}', value: 1}
          - {labels: '{alertname="ConclaveServiceMissing"}', value: 1}
          - {labels: '{alertname="ConclaveNoIsolatingBackend"}', value: 1}
          - {labels: '{alertname="ConclaveConsumerBehind"}', value: 1}
          - {labels: '{alertname="ConclaveDeadLetters"}', value: 1}
          - {labels: '{alertname="ConclaveRunsFailing"}', value: 1}
          - {labels: '{alertname="ConclaveAttemptsLost"}', value: 1}
          - {labels: '{alertname="ConclaveSlowStarts"}', value: 1}
          - {labels: '{alertname="ConclaveSlotsFull"}', value: 1}
          - {labels: '{alertname="ConclaveProviderFailing"}', value: 1}
          - {labels: '{alertname="ConclaveHighSpend"}', value: 1}
