# Kafka, Postgres and Conclave's six services. docs/operations/compose.md is the manual.
name: conclave

x-container: &container
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: json-file, options: {max-size: 20m, max-file: "5"}}

x-checked: &checked
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 3m

x-image: &image
  image: ${CONCLAVE_IMAGE:-conclave:local}
  pull_policy: never

x-environment: &environment
  CONCLAVE_JAVA_OPTIONS: ${CONCLAVE_JAVA_OPTIONS:-}

x-after-setup: &after-setup
  setup: {condition: service_completed_successfully}

x-service: &service
  <<: [*container, *image]
  init: true
  cap_drop: [ALL]
  environment: *environment
  stop_grace_period: 1m
  healthcheck:
    <<: *checked
    test: [CMD, healthy]
  depends_on:
    <<: *after-setup
    kafka: {condition: service_healthy}
    postgres: {condition: service_healthy}

services:
  # Makes the passwords once, and at each start gives every container its configuration and its own secrets.
  setup:
    <<: *image
    build:
      context: .
      dockerfile: infra/images/conclave/Dockerfile
      args:
        JDK: ${JDK_IMAGE:-eclipse-temurin:25-jdk-noble}
        BASE: ${BASE_IMAGE:-debian:bookworm-slim}
    command: [set-up]
    user: root
    network_mode: none
    cap_drop: [ALL]
    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER]
    volumes:
      - {type: bind, source: "${CONCLAVE_CONFIG_FOLDER:-./infra/compose/config}", target: /config, read_only: true}
      - passwords:/volumes/passwords
      - kafka-login:/volumes/kafka-login
      - postgres-login:/volumes/postgres-login
      - registry-login:/volumes/registry-login
      - grafana-login:/volumes/grafana-login
      - blobs:/volumes/blobs
      - sockets:/volumes/sockets
      - runtimes:/volumes/runtimes
      - run-api:/volumes/run-api
      - sandbox-manager:/volumes/sandbox-manager
      - worker-bridge:/volumes/worker-bridge
      - gateway:/volumes/gateway
      - audit-service:/volumes/audit-service
      - synthesis-service:/volumes/synthesis-service

  kafka:
    <<: *container
    image: ${KAFKA_IMAGE:-apache/kafka:4.3.1}
    environment:
      CLUSTER_ID: Y29uY2xhdmUtY29tcG9zZQ
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: CLIENTS://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: CLIENTS://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CLIENTS:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CLIENTS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: "1"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
    volumes:
      - kafka:/var/lib/kafka/data
      - kafka-login:/mnt/shared/config:ro
    stop_grace_period: 1m
    healthcheck:
      <<: *checked
      # The broker opens this port only when it can serve, and Kafka's own tools would start a JVM for each check.
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/9092"]
    depends_on: *after-setup

  postgres:
    <<: *container
    image: ${POSTGRES_IMAGE:-postgres:18}
    environment:
      POSTGRES_DB: conclave
      POSTGRES_PASSWORD_FILE: /docker-entrypoint-initdb.d/password
    volumes:
      - postgres:/var/lib/postgresql
      - postgres-login:/docker-entrypoint-initdb.d:ro
    shm_size: 256m
    stop_grace_period: 1m
    healthcheck:
      <<: *checked
      # Over TCP, since the server that initialises the database answers on the Unix socket too early.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
    depends_on: *after-setup

  run-api:
    <<: *service
    command: [conclave, serve, run-api]
    ports: ["127.0.0.1:${CONCLAVE_PORT:-7070}:7070"]
    volumes:
      - run-api:/var/lib/conclave
      - blobs:/var/lib/conclave/blobs

  sandbox-manager:
    <<: *service
    # It is root only until it has joined the group of the engine's socket, which differs from host to host.
    user: root
    cap_add: [SETUID, SETGID, KILL]
    # SELinux lets no confined container connect to that socket.
    security_opt: ["no-new-privileges:true", "label=disable"]
    command: [with-socket-group, conclave, serve, sandbox-manager]
    environment:
      <<: *environment
      E2B_API_KEY: ${E2B_API_KEY:-}
    volumes:
      - sandbox-manager:/var/lib/conclave
      - blobs:/var/lib/conclave/blobs
      - sockets:/var/lib/conclave/sockets
      - runtimes:/var/lib/conclave/runtimes
      - {type: bind, source: "${DOCKER_SOCKET:-/var/run/docker.sock}", target: /var/run/docker.sock}

  worker-bridge:
    <<: *service
    command: [conclave, serve, worker-bridge]
    volumes:
      - worker-bridge:/var/lib/conclave
      - blobs:/var/lib/conclave/blobs
      - sockets:/var/lib/conclave/sockets

  gateway:
    <<: *service
    command: [conclave, serve, gateway]
    environment:
      <<: *environment
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      OPENROUTER_API_KEY: ${OPENROUTER_API_KEY:-}
      GEMINI_API_KEY: ${GEMINI_API_KEY:-}
      ANTHROPIC_WORKSPACE_ID: ${ANTHROPIC_WORKSPACE_ID:-}
      SERPER_API_KEY: ${SERPER_API_KEY:-}
      GITHUB_TOKEN: ${GITHUB_TOKEN:-}
    volumes:
      - gateway:/var/lib/conclave
      - blobs:/var/lib/conclave/blobs
      - sockets:/var/lib/conclave/sockets

  audit-service:
    <<: *service
    command: [conclave, serve, audit-service]
    volumes:
      - audit-service:/var/lib/conclave
      - blobs:/var/lib/conclave/blobs

  synthesis-service:
    <<: *service
    command: [conclave, serve, synthesis-service]
    volumes:
      - synthesis-service:/var/lib/conclave
      - blobs:/var/lib/conclave/blobs

  # Backs the data up, or restores it. Only 'docker compose run' starts it.
  volumes:
    <<: *image
    profiles: [backup]
    entrypoint: [volumes]
    user: root
    network_mode: none
    cap_drop: [ALL]
    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER]
    # Its output is the archive, which the engine must keep no copy of.
    logging: {driver: none}
    volumes:
      - kafka:/volumes/kafka
      - postgres:/volumes/postgres
      - blobs:/volumes/blobs
      - passwords:/volumes/passwords
      - run-api:/volumes/run-api
      - audit-service:/volumes/audit-service

  schema-registry:
    <<: *container
    profiles: [registry]
    image: ${SCHEMA_REGISTRY_IMAGE:-confluentinc/cp-schema-registry:8.3.0}
    # The image takes its settings only from variables, and the password is in a file.
    command:
      - bash
      - -c
      - SCHEMA_REGISTRY_KAFKASTORE_SASL_JAAS_CONFIG="$$(cat /run/login/jaas)" exec /etc/confluent/docker/run
    environment:
      SCHEMA_REGISTRY_HOST_NAME: schema-registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: SASL_PLAINTEXT://kafka:9092
      SCHEMA_REGISTRY_KAFKASTORE_SECURITY_PROTOCOL: SASL_PLAINTEXT
      SCHEMA_REGISTRY_KAFKASTORE_SASL_MECHANISM: PLAIN
      SCHEMA_REGISTRY_KAFKASTORE_TOPIC_REPLICATION_FACTOR: "1"
    volumes: ["registry-login:/run/login:ro"]
    healthcheck:
      <<: *checked
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/8081"]
    depends_on:
      <<: *after-setup
      kafka: {condition: service_healthy}

  prometheus:
    <<: *container
    profiles: [monitoring]
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    volumes:
      - prometheus:/prometheus
      - ./infra/compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./infra/monitoring/rules.yaml:/etc/monitoring/rules.yaml:ro
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *container
    profiles: [monitoring]
    image: ${GRAFANA_IMAGE:-grafana/grafana:12.2.0}
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/login/password
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - grafana-login:/run/login:ro
      - ./infra/compose/grafana-source.yaml:/etc/grafana/provisioning/datasources/conclave.yaml:ro
      - ./infra/compose/grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/conclave.yaml:ro
      - ./infra/monitoring/dashboards:/etc/monitoring/dashboards:ro
    healthcheck:
      <<: *checked
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]
    depends_on:
      <<: *after-setup
      prometheus: {condition: service_healthy}

volumes:
  # The data.
  kafka:
  postgres:
  blobs:
  passwords:
  prometheus:
  grafana:
  # The home of each service.
  run-api:
  sandbox-manager:
  worker-bridge:
  gateway:
  audit-service:
  synthesis-service:
  # What sandboxes mount.
  sockets:
  runtimes:
  # Written again at each start.
  kafka-login:
  postgres-login:
  registry-login:
  grafana-login:
