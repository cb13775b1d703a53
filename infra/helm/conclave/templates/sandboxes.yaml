{{- $namespace := include "conclave.sandboxes" . }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ $namespace }}
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
# The seal. Every pod proves it before its agent starts.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: seal, namespace: {{ $namespace }}}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ .Release.Namespace }}}}
          podSelector: {matchLabels: {{ include "conclave.labels" (list . "gateway") }}}
      ports: [{port: 7071}, {port: 7072}]
---
# All that any part of Conclave may do in the cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: manager, namespace: {{ $namespace }}}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [create, get, list, watch, patch, delete]}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  - {apiGroups: [""], resources: [secrets], verbs: [create, list, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, list, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: manager, namespace: {{ $namespace }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: manager}
subjects: [{kind: ServiceAccount, name: {{ .Release.Name }}-manager, namespace: {{ .Release.Namespace }}}]
{{- with .Values.sandboxes.quota }}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: sandboxes, namespace: {{ $namespace }}}
spec: {hard: {{ toJson . }}}
{{- end }}
