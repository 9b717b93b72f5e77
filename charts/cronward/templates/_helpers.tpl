{{/*
A cluster has one installation, so names are fixed rather than taken from the release:
the command that turns scheduling off is then the same everywhere.
*/}}

{{- define "cronward.selectorLabels" -}}
app.kubernetes.io/name: cronward
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "cronward.labels" -}}
{{ include "cronward.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* An image's full name. Takes a dict with the `root` context and the image's `name`. */}}
{{- define "cronward.image" -}}
{{- $image := .root.Values.image -}}
{{- $registry := required "image.registry is required: no images are published, so build and push them as the README describes, then pass --set image.registry=REGISTRY" $image.registry -}}
{{ trimSuffix "/" $registry }}/{{ .name }}:{{ $image.tag | default .root.Chart.AppVersion }}
{{- end }}

{{/* The metadata of an object named cronward in the release's namespace. */}}
{{- define "cronward.metadata" -}}
name: cronward
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "cronward.labels" . | nindent 2 }}
{{- end }}

{{/* The name differs, so that nothing which selects the operator's pods selects these. */}}
{{- define "cronward.server.selectorLabels" -}}
app.kubernetes.io/name: cronward-server
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "cronward.server.labels" -}}
{{ merge (include "cronward.server.selectorLabels" . | fromYaml) (include "cronward.labels" . | fromYaml) | toYaml }}
{{- end }}

{{- define "cronward.server.metadata" -}}
name: cronward-server
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "cronward.server.labels" . | nindent 2 }}
{{- end }}

{{/* Empty without one. Values that are reused from an earlier release lack the whole group. */}}
{{- define "cronward.hasArchive" -}}
{{- if (.Values.archive).existingSecret }}true{{ end }}
{{- end }}

{{- define "cronward.hasDashboard" -}}
{{- if (.Values.dashboard).enabled }}true{{ end }}
{{- end }}

{{- define "cronward.hasServer" -}}
{{- or (include "cronward.hasArchive" .) (include "cronward.hasDashboard" .) }}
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

{{- define "cronward.secretSources" -}}
{{- if include "cronward.hasArchive" . }}
{{- include "cronward.archiveSources" . | nindent 0 }}
{{- end }}
{{- with .Values.smtp.existingSecret }}
{{- $keys := list "username" "password" "tenantId" "clientId" "clientSecret" "serviceAccountKey" }}
{{- include "cronward.secretSource" (dict "folder" "smtp" "name" . "keys" $keys) | nindent 0 }}
{{- end }}
{{- with .Values.heartbeat.existingSecret }}
{{- include "cronward.secretSource" (dict "folder" "heartbeat" "name" . "keys" (list "url")) | nindent 0 }}
{{- end }}
{{- range $name, $channel := .Values.channels }}
{{- $source := dict "folder" (print "channels/" $name) "name" $channel.existingSecret "keys" (list "url" "signingKey" "routingKey") }}
{{- include "cronward.secretSource" $source | nindent 0 }}
{{- end }}
{{- end }}

{{/* Empty on Kubernetes 1.29, which has none. */}}
{{- define "cronward.hasAdmissionPolicies" -}}
{{- if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}true{{ end }}
{{- end }}

{{/*
A role and its binding. Takes `root`, `name`, `rules` and, for a Role, `namespace`.
It is for the operator, unless there is another service `account` or a `group`.
*/}}
{{- define "cronward.grant" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) -}}
{{- $metadata := dict "name" .name "labels" (include "cronward.labels" .root | fromYaml) -}}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ .name }}
subjects:
  {{- if .group }}
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: {{ .group }}
  {{- else }}
  - kind: ServiceAccount
    name: {{ .account | default "cronward" }}
    namespace: {{ .root.Release.Namespace | quote }}
  {{- end }}
{{- end }}
