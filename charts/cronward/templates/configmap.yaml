{{- /*
Users annotate this ConfigMap to turn all scheduling off. Helm keeps annotations that it did not write,
so the toggle survives an upgrade as long as the name never changes and the chart never sets that annotation.
*/ -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cronward.metadata" . | nindent 2 }}
data:
  CRONWARD_INSTANCE: cronward
  CRONWARD_VERSION: {{ .Chart.AppVersion | quote }}
  CRONWARD_RUNNER_IMAGE: {{ include "cronward.image" (dict "root" . "name" "cronward-runner") | quote }}
  CRONWARD_RUNNER_PULL_POLICY: {{ .Values.image.pullPolicy | quote }}
  CRONWARD_RUNNER_PULL_SECRETS: {{ join "," .Values.image.pullSecrets | quote }}
  CRONWARD_RUNNER_RESOURCES: {{ with (.Values.runner).resources }}{{ toJson . | quote }}{{ else }}""{{ end }}
  CRONWARD_CLUSTER_NAME: {{ .Values.clusterName | default "" | quote }}
  CRONWARD_CHANNELS: {{ toJson (.Values.channels | default dict) | quote }}
  CRONWARD_WATCH_NAMESPACES: {{ join "," (uniq .Values.watchNamespaces) | quote }}
  CRONWARD_OBSERVE: {{ .Values.observe | default false | quote }}
  CRONWARD_ALLOWED_DOMAINS: {{ join "," .Values.notifications.allowedDomains | quote }}
  {{- $fallback := .Values.notifications.fallback | default dict }}
  {{- range $fallback.channels }}
  {{- if not (hasKey ($.Values.channels | default dict) .) }}
  {{- fail (printf "notifications.fallback.channels names %s, which is not a channel: define channels.%s" . .) }}
  {{- end }}
  {{- end }}
  CRONWARD_FALLBACK_EMAIL: {{ join "," $fallback.emailOnFailure | quote }}
  CRONWARD_FALLBACK_CHANNELS: {{ join "," ($fallback.channels | default list | uniq) | quote }}
  CRONWARD_NAMES_VERIFIED: {{ include "cronward.hasAdmissionPolicies" . | quote }}
  CRONWARD_INCLUDE_LOGS: {{ .Values.notifications.includeLogs | quote }}
  CRONWARD_MAIL_RATE: {{ toJson .Values.notifications.mailRate | quote }}
  CRONWARD_PER_JOB_METRICS: {{ .Values.metrics.perJob | quote }}
  CHANNEL_SECRETS_DIR: {{ include "cronward.secretsPath" . }}/channels
  {{- if .Values.heartbeat.existingSecret }}
  HEARTBEAT_SECRET_DIR: {{ include "cronward.secretsPath" . }}/heartbeat
  {{- end }}
  HEARTBEAT_SECONDS: {{ .Values.heartbeat.intervalSeconds | quote }}
  {{- if include "cronward.hasArchive" . }}
  {{- if not .Values.clusterName }}
  {{- fail "clusterName is required with archive.existingSecret, since the archive files everything under it: pass --set clusterName=NAME" }}
  {{- end }}
  ARCHIVE_SECRET_DIR: {{ include "cronward.secretsPath" . }}/archive
  {{- /* Reused values lack the defaults, and `default` would take a 0 for none. */}}
  ARCHIVE_DAYS: {{ dig "days" 400 .Values.archive | int | quote }}
  ARCHIVE_LOG_DAYS: {{ dig "logDays" 30 .Values.archive | int | quote }}
  ARCHIVE_LOG_BYTES: {{ dig "logBytes" 1048576 .Values.archive | int | quote }}
  {{- end }}
  {{- if include "cronward.hasDashboard" . }}
  CRONWARD_DASHBOARD_URL: {{ include "cronward.dashboard.url" . | quote }}
  {{- end }}
  LOG_LEVEL: {{ .Values.logLevel | quote }}
  {{- with .Values.smtp }}
  {{- if and .host (not .from) }}
  {{- fail "smtp.from is required with smtp.host: pass --set smtp.from=ADDRESS" }}
  {{- end }}
  SMTP_HOST: {{ .host | quote }}
  SMTP_PORT: {{ .port | quote }}
  SMTP_TLS: {{ .tls | quote }}
  SMTP_FROM: {{ .from | quote }}
  SMTP_CLIENT_NAME: {{ .clientName | default "" | quote }}
  {{- if .existingSecret }}
  SMTP_SECRET_DIR: {{ include "cronward.secretsPath" . }}/smtp
  {{- else if (.oauth2).provider }}
  {{- fail "smtp.existingSecret is required with smtp.oauth2.provider: pass --set smtp.existingSecret=NAME" }}
  {{- end }}
  SMTP_OAUTH2_PROVIDER: {{ (.oauth2).provider | default "" | quote }}
  SMTP_OAUTH2_TOKEN_URL: {{ (.oauth2).tokenUrl | default "" | quote }}
  SMTP_OAUTH2_SCOPE: {{ (.oauth2).scope | default "" | quote }}
  {{- end }}
{{- with .Values.privateCa }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cronward-ca
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "cronward.labels" $ | nindent 4 }}
data:
  ca.crt: {{ quote . }}
{{- end }}
