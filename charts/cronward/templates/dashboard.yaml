{{- $dashboard := .Values.dashboard | default dict }}
{{- if not $dashboard.enabled }}
{{- range $name, $isOn := dict "actions" $dashboard.actions "ingress.enabled" ($dashboard.ingress).enabled "httpRoute.enabled" ($dashboard.httpRoute).enabled }}
{{- if $isOn }}
{{- fail (printf "dashboard.%s needs the dashboard: pass --set dashboard.enabled=true, or --set dashboard.%s=false" $name $name) }}
{{- end }}
{{- end }}
{{- else }}
# The server fills it. It has no `data` here, so that neither Helm nor Argo CD resets that.
apiVersion: v1
kind: Secret
metadata:
  name: cronward-sessions
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronward.server.labels" . | nindent 4 }}
type: Opaque
{{- if ($dashboard.ingress).enabled }}
{{- $host := include "cronward.dashboard.host" . }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "cronward.server.metadata" . | nindent 2 }}
  annotations:
    {{- /* The live stream's heartbeat outlasts any limit on silence, but Contour limits the whole answer. */}}
    {{- merge (dict) ($dashboard.ingress.annotations | default dict) (dict "projectcontour.io/response-timeout" "infinity") | toYaml | nindent 4 }}
spec:
  {{- with $dashboard.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $dashboard.ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: cronward-server
                port:
                  name: dashboard
{{- end }}
{{- if ($dashboard.httpRoute).enabled }}
{{- if not $dashboard.httpRoute.parentRefs }}
{{- fail "dashboard.httpRoute.parentRefs is required, since a route without a Gateway gets no traffic: pass --set 'dashboard.httpRoute.parentRefs[0].name=GATEWAY'" }}
{{- end }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "cronward.server.metadata" . | nindent 2 }}
  {{- with $dashboard.httpRoute.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  parentRefs:
    {{- toYaml $dashboard.httpRoute.parentRefs | nindent 4 }}
  hostnames: [{{ include "cronward.dashboard.host" . | quote }}]
  rules:
    - backendRefs:
        - name: cronward-server
          port: 8081
      # No limit, since the live stream is one answer that never ends.
      timeouts:
        request: 0s
{{- end }}
{{- end }}
