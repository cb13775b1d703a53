{{- /* The ports that anyone may reach on each role. The rest are for the release's own pods. */}}
{{- /* A manager's canary must be open to all: only a sandbox's own seal may keep it from there. */}}
{{- range $role, $open := dict "api" (list 7070 9464) "gateway" (list 9464) "manager" (list 7073 9464) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $.Release.Name }}-{{ $role }}
spec:
  podSelector: {matchLabels: {{ include "conclave.labels" (list $ $role) }}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{{ range $open }}{port: {{ . }}}, {{ end }}]
    {{- if eq $role "gateway" }}
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ include "conclave.sandboxes" $ }}}}}]
      ports: [{port: 7071}, {port: 7072}]
    {{- end }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}
spec:
  podSelector: {matchLabels: {{ include "conclave.labels" (list . "") }}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {{ include "conclave.labels" (list . "") }}}}]
