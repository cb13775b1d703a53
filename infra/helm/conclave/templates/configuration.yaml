{{- /* The operator's profiles, each of which gets pods unless it names a backend. */}}
{{- $own := deepCopy .Values.config }}
{{- $_ := set $own "profiles" ($own.profiles | default (dict "default" dict)) }}
{{- range $name, $profile := $own.profiles }}
{{- $_ := set $own.profiles $name (merge ($profile | default dict) (dict "sandbox" (dict "backend" "kubernetes" "image" $.Values.sandboxImage))) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {{ include "conclave.labels" (list . "") }}
data:
  conclave.yaml: |
    {{- toYaml $own | nindent 4 }}
  services.yaml: |
    extends: conclave.yaml
    server: {bind: 0.0.0.0, port: 7070, service_token: "${SERVICE_TOKEN}"}
    monitoring: {bind: 0.0.0.0, port: 9464}
    audit: {bind: 0.0.0.0, port: 7075, url: "http://${POD_IP}:7075", key_file: /run/conclave/audit.key}
    exec: {bind: 0.0.0.0, port: 7074, host: "${POD_IP}"}
    tls:
      host: {{ include "conclave.gatewayHost" . }}
      ca_file: /run/conclave/ca.crt
      certificate_file: /run/conclave/tls.crt
      key_file: /run/conclave/tls.key
    sandbox: {slots: {{ .Values.sandboxes.slots }}, warm: {{ .Values.sandboxes.warm }}}
    kubernetes:
      namespace: {{ include "conclave.sandboxes" . }}
      runtime_image: {{ quote .Values.image }}
      canary_address: ${POD_IP}
      {{- with .Values.sandboxes.runtimeClass }}
      runtime_class: {{ quote . }}
      {{- end }}
      node_selector: {{ toJson .Values.sandboxes.nodeSelector }}
      tolerations: {{ toJson .Values.sandboxes.tolerations }}
      image_pull_secrets: {{ toJson .Values.imagePullSecrets }}
      volume_claims: {{ toJson .Values.sandboxes.volumeClaims }}
    {{- if .Values.trial.enabled }}
    kafka:
      bootstrap_servers: {{ .Release.Name }}-kafka:9092
      properties:
        security.protocol: SASL_PLAINTEXT
        sasl.mechanism: PLAIN
        sasl.jaas.config: org.apache.kafka.common.security.plain.PlainLoginModule required username="conclave" password="${KAFKA_PASSWORD}";
    database: {url: "jdbc:postgresql://{{ .Release.Name }}-postgres/conclave", user: postgres, password: "${DATABASE_PASSWORD}"}
    blobs:
      s3: {endpoint: "http://{{ .Release.Name }}-bucket:8333", bucket: conclave, access_key: conclave, secret_key: "${BUCKET_KEY}"}
    {{- else }}
    kafka: {{ toJson .Values.kafka }}
    database: {{ toJson .Values.database }}
    blobs: {s3: {{ toJson .Values.bucket }}}
    {{- end }}
