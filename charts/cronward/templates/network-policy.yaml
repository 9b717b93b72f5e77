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
    {{- with .Values.networkPolicy.egress }}
    {{- toYaml . | nindent 4 }}
    {{- else }}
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
    {{- end }}
{{- end }}
