{{- define "cronward.rules.server.cluster" -}}
{{- $hasArchive := include "cronward.hasArchive" . }}
{{- if $hasArchive -}}
# Whose token the CLI has sent.
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
{{ end -}}
# Whether they may.
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
{{- if or $hasArchive .Values.watchNamespaces }}
# A namespace's UID tells its rows from those of an earlier one with that name, and it can carry the toggle.
- apiGroups: [""]
  resources: [namespaces]
  {{- with .Values.watchNamespaces }}
  resourceNames: {{ toJson . }}
  {{- end }}
  verbs: [get]
{{- end }}
{{- if and (include "cronward.hasDashboard" .) (not .Values.watchNamespaces) }}
# The dashboard shows which are paused.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list]
{{- end }}
{{- end }}

{{- define "cronward.rules.server.jobs" -}}
{{- if include "cronward.hasDashboard" . -}}
- apiGroups: [cronward.dev]
  resources: [scheduledjobs]
  verbs: [get, list, watch]
{{- if .Values.dashboard.actions }}
# The policy cronward-actions narrows this to the actions' annotations.
- apiGroups: [cronward.dev]
  resources: [scheduledjobs]
  verbs: [patch]
{{- end }}
# The days that a job excepts.
- apiGroups: [cronward.dev]
  resources: [calendars]
  verbs: [get]
# From a run to its log, and who holds a lock.
- apiGroups: [batch]
  resources: [jobs]
  verbs: [list]
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
{{- else -}}
# The jobs that a label selector chooses.
- apiGroups: [cronward.dev]
  resources: [scheduledjobs]
  verbs: [list]
{{- end }}
{{- end }}

{{- define "cronward.rules.server.installation" -}}
# The cluster-wide toggle, and whether the operator runs.
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [cronward]
  verbs: [get]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [cronward]
  verbs: [get]
# The Calendars that every namespace can name.
- apiGroups: [cronward.dev]
  resources: [calendars]
  verbs: [get]
# What the replicas share: the key that seals cookies, and who has signed out.
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [cronward-sessions]
  verbs: [get, list, watch, patch]
{{- end }}

{{- define "cronward.rules.reader" -}}
- apiGroups: [cronward.dev]
  resources: [scheduledjobs]
  verbs: [list]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
{{- end }}

{{- define "cronward.rules.proxy" -}}
# The authorizer sees the name as it is in the URL, with the port.
- apiGroups: [""]
  resources: [services/proxy]
  resourceNames: ["cronward-server:http"]
  verbs: [get]
{{- end }}

{{- /* An empty namespace stands for all. */}}
{{- $namespaces := uniq .Values.watchNamespaces | default (list "") }}
{{- if include "cronward.hasServer" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cronward.server.metadata" . | nindent 2 }}
{{- include "cronward.grant" (dict "root" . "account" "cronward-server" "name" "cronward-server" "rules" (include "cronward.rules.server.cluster" .)) }}
{{- range $namespaces }}
{{- include "cronward.grant" (dict "root" $ "account" "cronward-server" "name" "cronward-server-jobs" "namespace" . "rules" (include "cronward.rules.server.jobs" $)) }}
{{- end }}
{{- end }}

{{- if include "cronward.hasDashboard" . }}
{{- include "cronward.grant" (dict "root" . "account" "cronward-server" "name" "cronward-server" "namespace" .Release.Namespace "rules" (include "cronward.rules.server.installation" .)) }}
{{- end }}

{{- if include "cronward.hasArchive" . }}
---
# No pod runs as it. The CLI asks for its token, which the chart allows nobody to do.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: cronward-reader
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronward.labels" . | nindent 4 }}
automountServiceAccountToken: false
{{- range $namespaces }}
{{- include "cronward.grant" (dict "root" $ "account" "cronward-reader" "name" "cronward-reader" "namespace" . "rules" (include "cronward.rules.reader" $)) }}
{{- end }}
{{- include "cronward.grant" (dict "root" . "group" "system:authenticated" "name" "cronward-server-proxy" "namespace" .Release.Namespace "rules" (include "cronward.rules.proxy" .)) }}
{{- end }}
