{{- define "conclave.sandboxes" -}}
{{ .Values.sandboxes.namespace | default (printf "%s-sandboxes" .Release.Name) }}
{{- end }}

{{- define "conclave.gatewayHost" -}}
{{ .Release.Name }}-gateway.{{ .Release.Namespace }}.svc
{{- end }}

{{- /* The labels of one part, or with an empty name those that all parts share. Takes the root and the name. */}}
{{- define "conclave.labels" -}}
{{- $labels := dict "app.kubernetes.io/name" "conclave" "app.kubernetes.io/instance" (first .).Release.Name }}
{{- with last . }}{{ $_ := set $labels "app.kubernetes.io/component" . }}{{ end }}
{{- toJson $labels }}
{{- end }}

{{- /* A variable from the generated Secret. Takes the root and the entry's name. */}}
{{- define "conclave.generated" -}}
{name: {{ last . }}, valueFrom: {secretKeyRef: {name: {{ (first .).Release.Name }}-generated, key: {{ last . }}}}}
{{- end }}

{{- /* What passes Pod Security restricted. The first takes the user's id. */}}
{{- define "conclave.podSecurity" -}}
{runAsNonRoot: true, runAsUser: {{ . }}, runAsGroup: {{ . }}, fsGroup: {{ . }}, fsGroupChangePolicy: OnRootMismatch, seccompProfile: {type: RuntimeDefault}}
{{- end }}

{{- define "conclave.containerSecurity" -}}
allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}
{{- end }}

{{- define "conclave.placement" -}}
imagePullSecrets: [{{ range .Values.imagePullSecrets }}{name: {{ quote . }}}, {{ end }}]
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
{{- end }}
