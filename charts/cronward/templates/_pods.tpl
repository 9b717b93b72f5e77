{{/* What the operator's pods and the server's have in common. */}}

{{- define "cronward.pod" -}}
enableServiceLinks: false
terminationGracePeriodSeconds: 30
securityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with .Values.priorityClassName }}
priorityClassName: {{ quote . }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector: {{ toJson . }}
{{- end }}
{{- with .Values.tolerations }}
tolerations: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "cronward.container" -}}
image: {{ include "cronward.image" (dict "root" . "name" "cronward-operator") | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
startupProbe:
  httpGet:
    path: /healthz
    port: http
  periodSeconds: 1
  timeoutSeconds: 5
  failureThreshold: 120
livenessProbe:
  httpGet:
    path: /healthz
    port: http
  timeoutSeconds: 5
  failureThreshold: 6
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}

{{- define "cronward.volumeMounts" -}}
- name: secrets
  mountPath: {{ include "cronward.secretsPath" . }}
  readOnly: true
{{- if .Values.privateCa }}
- name: private-ca
  mountPath: /etc/cronward
  readOnly: true
{{- end }}
{{- end }}

{{- define "cronward.secretsPath" -}}
/var/run/secrets/cronward
{{- end }}

{{/*
A Secret's keys, as files in a `folder`. Takes that, the Secret's `name` and its `keys`.
What is missing shows where it is needed, stops nothing else, and is picked up once it is there.
*/}}
{{- define "cronward.secretSource" -}}
- secret:
    name: {{ quote .name }}
    optional: true
    items:
      {{- range .keys }}
      - { key: {{ . }}, path: {{ printf "%s/%s" $.folder . | quote }} }
      {{- end }}
{{- end }}

{{/* Optional as well: no run waits for the archive, so the operator must start without its Secret. */}}
{{- define "cronward.archiveSources" -}}
{{- with .Values.archive -}}
- secret:
    name: {{ quote .existingSecret }}
    optional: true
    items:
      - { key: {{ .key | default "url" | quote }}, path: "archive/url" }
{{ include "cronward.secretSource" (dict "folder" "archive" "name" (.caSecret | default .existingSecret) "keys" (list "ca.crt")) }}
{{- end }}
{{- end }}
