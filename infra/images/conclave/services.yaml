# How the services under compose find each other. It is laid over the operator's own configuration.
extends: conclave.yaml
server:
  bind: 0.0.0.0
  port: 7070
  service_token: ${COMPOSE_SERVICE_TOKEN}
  socket_folder: /var/lib/conclave/sockets
kafka:
  bootstrap_servers: kafka:9092
  properties:
    security.protocol: SASL_PLAINTEXT
    sasl.mechanism: PLAIN
    sasl.jaas.config: ${COMPOSE_KAFKA_LOGIN}
database:
  url: jdbc:postgresql://postgres:5432/conclave
  user: ${COMPOSE_DATABASE_USER}
  password: ${COMPOSE_DATABASE_PASSWORD}
audit: {bind: 0.0.0.0, port: 7071, url: "http://audit-service:7071"}
monitoring: {bind: 0.0.0.0, port: 9464}
exec: {bind: 0.0.0.0, host: worker-bridge}
