{{- define "cronward.egress" -}}
{{- with .Values.networkPolicy.egress }}
{{- toYaml . }}
{{- else -}}
# DNS, which on OpenShift is 5353, channels, the API server and mail.
- ports:
    - port: 53
      protocol: UDP
    - port: 53
    - port: 5353
      protocol: UDP
    - port: 5353
    - port: 443
    - port: 6443
    - port: {{ .Values.smtp.port }}
    {{- if include "cronward.hasArchive" . }}
    # PostgreSQL's usual port. The real one is in a Secret, which the chart does not read.
    - port: 5432
    {{- end }}
{{- end }}
{{- end }}

{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "cronward.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "cronward.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress:
    - from: {{ toJson . }}
      ports:
        - port: http
  {{- end }}
  egress:
    {{- include "cronward.egress" . | nindent 4 }}
{{- if include "cronward.hasServer" . }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "cronward.server.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "cronward.server.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        {{- if include "cronward.hasArchive" . }}
        # From anywhere, since no selector can name the API server, whose proxy brings the requests.
        - port: http
        {{- end }}
        {{- if include "cronward.hasDashboard" . }}
        # From anywhere, since it has a login.
        - port: dashboard
        {{- end }}
  egress:
    {{- include "cronward.egress" . | nindent 4 }}
    {{- if and (include "cronward.hasDashboard" .) (not .Values.networkPolicy.egress) }}
    {{- $issuer := (include "cronward.dashboard.oidc" . | fromJson).issuer | urlParse }}
    {{- with regexFind `:\d+$` $issuer.host | trimPrefix ":" }}
    # The provider's own port.
    - ports:
        - port: {{ . }}
    {{- end }}
    {{- end }}
{{- end }}
{{- end }}
