{{- define "conclave.trial.kafka" -}}
image: {{ quote .Values.trial.kafkaImage }}
env:
  - {{ include "conclave.generated" (list . "KAFKA_PASSWORD") | replace "{name: KAFKA_PASSWORD" "{name: PASSWORD" }}
  - {name: CLUSTER_ID, value: Y29uY2xhdmUtdHJpYWwtMQ}
  - {name: KAFKA_NODE_ID, value: "1"}
  - {name: KAFKA_PROCESS_ROLES, value: "broker,controller"}
  - {name: KAFKA_LISTENERS, value: "CLIENTS://:9092,INNER://127.0.0.1:9094,CONTROLLER://127.0.0.1:9093"}
  - {name: KAFKA_ADVERTISED_LISTENERS, value: "CLIENTS://{{ .Release.Name }}-kafka:9092,INNER://127.0.0.1:9094"}
  - {name: KAFKA_LISTENER_SECURITY_PROTOCOL_MAP, value: "CLIENTS:SASL_PLAINTEXT,INNER:PLAINTEXT,CONTROLLER:PLAINTEXT"}
  - {name: KAFKA_INTER_BROKER_LISTENER_NAME, value: INNER}
  - {name: KAFKA_CONTROLLER_LISTENER_NAMES, value: CONTROLLER}
  - {name: KAFKA_CONTROLLER_QUORUM_VOTERS, value: "1@127.0.0.1:9093"}
  - {name: KAFKA_SASL_ENABLED_MECHANISMS, value: PLAIN}
  - name: KAFKA_LISTENER_NAME_CLIENTS_PLAIN_SASL_JAAS_CONFIG
    value: org.apache.kafka.common.security.plain.PlainLoginModule required user_conclave="$(PASSWORD)";
  - {name: KAFKA_LOG_DIRS, value: /data/kafka}
  - {name: KAFKA_AUTO_CREATE_TOPICS_ENABLE, value: "false"}
  - {name: KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS, value: "1"}
  - {name: KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR, value: "1"}
  - {name: KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS, value: "0"}
volumeMounts: [{name: data, mountPath: /data}]
{{- end }}

{{- define "conclave.trial.postgres" -}}
image: {{ quote .Values.trial.postgresImage }}
env:
  - {name: POSTGRES_DB, value: conclave}
  - {name: POSTGRES_PASSWORD_FILE, value: /run/login/password}
  - {name: PGDATA, value: /data/postgres}
volumeMounts: [{name: data, mountPath: /data}, {name: login, mountPath: /run/login, readOnly: true}]
{{- end }}

{{- define "conclave.trial.bucket" -}}
image: {{ quote .Values.trial.seaweedfsImage }}
command:
  - sh
  - -ec
  - |
    printf '{"identities": [{"name": "conclave", "actions": ["Admin", "Read", "Write", "List"],
      "credentials": [{"accessKey": "conclave", "secretKey": "%s"}]}]}' "$BUCKET_KEY" >/tmp/s3.json
    (until echo 's3.bucket.create -name conclave' | weed shell -master 127.0.0.1:9333 | grep -q created; do sleep 1; done; touch /tmp/ready) &
    exec weed server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none \
      -master.volumeSizeLimitMB=1024 -volume.max=0 -volume.minFreeSpace=0 -s3 -s3.ip.bind=0.0.0.0 -s3.config=/tmp/s3.json -s3.port.iceberg=0
env:
  - {{ include "conclave.generated" (list . "BUCKET_KEY") }}
volumeMounts: [{name: data, mountPath: /data}]
{{- end }}

{{- if .Values.trial.enabled }}
{{- range $part, $facts := dict "kafka" (dict "port" 9092 "user" 1000) "postgres" (dict "port" 5432 "user" 999) "bucket" (dict "port" 8333 "user" 1000) }}
{{- $name := printf "%s-%s" $.Release.Name $part }}
{{- $labels := include "conclave.labels" (list $ $part) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  selector: {{ $labels }}
  ports: [{port: {{ $facts.port }}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  serviceName: {{ $name }}
  selector: {matchLabels: {{ $labels }}}
  template:
    metadata:
      labels: {{ $labels }}
    spec:
      automountServiceAccountToken: false
      # Kafka's image would take the variables of its own Service for settings.
      enableServiceLinks: false
      securityContext: {{ include "conclave.podSecurity" $facts.user }}
      {{- include "conclave.placement" $ | nindent 6 }}
      containers:
        - name: {{ $part }}
          imagePullPolicy: IfNotPresent
          securityContext: { {{- include "conclave.containerSecurity" . }}}
          {{- if eq $part "bucket" }}
          readinessProbe: {exec: {command: [test, -e, /tmp/ready]}, periodSeconds: 3, timeoutSeconds: 10}
          {{- else }}
          readinessProbe: {tcpSocket: {port: {{ $facts.port }}}, periodSeconds: 3, timeoutSeconds: 10}
          {{- end }}
          {{- include (print "conclave.trial." $part) $ | nindent 10 }}
      {{- if eq $part "postgres" }}
      volumes:
        - {name: login, secret: {secretName: {{ $.Release.Name }}-generated, items: [{key: DATABASE_PASSWORD, path: password}]}}
      {{- end }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ $.Values.trial.storage }}}}
        {{- with $.Values.trial.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
{{- end }}
{{- end }}
