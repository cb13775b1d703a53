{{- /* For each role: the services of its process, and the generated files that it may read. */}}
{{- $services := dict "api" (list "run-api" "audit-service" "synthesis-service") "gateway" (list "worker-bridge" "gateway") "manager" (list "sandbox-manager") }}
{{- $files := dict "api" (list "admin.token" "audit.key") "gateway" (list "ca.crt" "tls.crt" "tls.key") "manager" (list "ca.crt") }}
{{- range $role, $settings := .Values.roles }}
{{- $name := printf "%s-%s" $.Release.Name $role }}
{{- $labels := include "conclave.labels" (list $ $role) }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
  annotations: {{ toJson $.Values.serviceAccountAnnotations }}
automountServiceAccountToken: {{ eq $role "manager" }}
---
# A StatefulSet for its pods' names, which are their nodes' ids: a manager that comes back adopts the pods of that name.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  serviceName: {{ $name }}
  replicas: {{ $settings.replicas }}
  podManagementPolicy: Parallel
  selector: {matchLabels: {{ $labels }}}
  template:
    metadata:
      labels: {{ $labels }}
      annotations:
        checksum/configuration: {{ include (print $.Template.BasePath "/configuration.yaml") $ | sha256sum }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext: {{ include "conclave.podSecurity" 65532 }}
      {{- include "conclave.placement" $ | nindent 6 }}
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {{ $labels }}}}
      containers:
        - name: conclave
          image: {{ quote $.Values.image }}
          imagePullPolicy: IfNotPresent
          securityContext: { {{- include "conclave.containerSecurity" . }}, readOnlyRootFilesystem: true}
          command:
            - bash
            - -ec
            - |
              echo "$HOSTNAME" >"$CONCLAVE_HOME/node.id"
              {{- if eq $role "api" }}
              install --mode 600 /run/conclave/admin.token "$CONCLAVE_HOME"
              {{- end }}
              {{- if $.Values.trial.enabled }}
              for server in kafka/9092 postgres/5432 bucket/8333; do
                until timeout 2 bash -c ": </dev/tcp/{{ $.Release.Name }}-$server" 2>/dev/null; do sleep 1; done
              done
              {{- end }}
              exec conclave serve {{ get $services $role | join " " }}
          env:
            - {name: CONCLAVE_CONFIG, value: /etc/conclave/services.yaml}
            - {name: CONCLAVE_JAVA_OPTIONS, value: {{ quote $.Values.javaOptions }}}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {{ include "conclave.generated" (list $ "SERVICE_TOKEN") }}
            {{- if $.Values.trial.enabled }}
            - {{ include "conclave.generated" (list $ "KAFKA_PASSWORD") }}
            - {{ include "conclave.generated" (list $ "BUCKET_KEY") }}
            {{- if ne $role "manager" }}
            - {{ include "conclave.generated" (list $ "DATABASE_PASSWORD") }}
            {{- end }}
            {{- end }}
          envFrom:
            {{- range compact (list $.Values.secrets.shared (ternary $.Values.secrets.gateway "" (eq $role "gateway"))) }}
            - secretRef: {name: {{ quote . }}}
            {{- end }}
          ports:
            - {name: monitoring, containerPort: 9464}
          startupProbe: {httpGet: {path: /health/liveness, port: monitoring}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 300}
          livenessProbe: {httpGet: {path: /health/liveness, port: monitoring}, periodSeconds: 10, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /health/readiness, port: monitoring}, periodSeconds: 3, timeoutSeconds: 5, failureThreshold: 5}
          resources: {{ toJson $settings.resources }}
          volumeMounts:
            - {name: home, mountPath: /var/lib/conclave}
            - {name: tmp, mountPath: /tmp}
            - {name: configuration, mountPath: /etc/conclave, readOnly: true}
            - {name: generated, mountPath: /run/conclave, readOnly: true}
      volumes:
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: configuration, configMap: {name: {{ $.Release.Name }}}}
        - name: generated
          secret:
            secretName: {{ $.Release.Name }}-generated
            defaultMode: 0440
            items:
              {{- range get $files $role }}
              - {key: {{ . }}, path: {{ . }}}
              {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {{ $labels }}}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-api
  labels: {{ include "conclave.labels" (list . "api") }}
spec:
  selector: {{ include "conclave.labels" (list . "api") }}
  ports: [{name: http, port: 7070}]
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-gateway
  labels: {{ include "conclave.labels" (list . "gateway") }}
spec:
  selector: {{ include "conclave.labels" (list . "gateway") }}
  # A gateway keeps an agent's rate limit and its git mirror, so each sandbox stays with one.
  sessionAffinity: ClientIP
  ports: [{name: bridge, port: 7071}, {name: gateway, port: 7072}]
