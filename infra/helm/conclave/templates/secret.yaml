{{- /* Each entry is made once, and an upgrade keeps it. */}}
{{- $name := printf "%s-generated" .Release.Name }}
{{- $entries := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
{{- range list "admin.token" "SERVICE_TOKEN" "KAFKA_PASSWORD" "DATABASE_PASSWORD" "BUCKET_KEY" }}
{{- $entries = merge $entries (dict . (randAlphaNum 48 | b64enc)) }}
{{- end }}
{{- $entries = merge $entries (dict "audit.key" (genPrivateKey "ed25519" | b64enc)) }}
{{- if not (hasKey $entries "tls.key") }}
{{- $authority := genCA "conclave" 3650 }}
{{- $host := include "conclave.gatewayHost" . }}
{{- $listener := genSignedCert "conclave-gateway" nil (list $host) 3650 $authority }}
{{- $entries = mergeOverwrite $entries (dict "ca.crt" (b64enc $authority.Cert) "tls.crt" (b64enc $listener.Cert) "tls.key" (b64enc $listener.Key)) }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{ include "conclave.labels" (list . "") }}
  annotations:
    # Without audit.key the stored trail cannot be opened, so uninstalling leaves this.
    helm.sh/resource-policy: keep
data:
  {{- toYaml $entries | nindent 2 }}
