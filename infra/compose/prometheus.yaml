global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [../monitoring/rules.yaml]
scrape_configs:
  - job_name: conclave
    static_configs:
      - targets:
          - run-api:9464
          - sandbox-manager:9464
          - worker-bridge:9464
          - gateway:9464
          - audit-service:9464
          - synthesis-service:9464
