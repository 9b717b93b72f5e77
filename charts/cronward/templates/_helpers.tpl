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

{{/* Each `has…` is "true" or empty. Values that are reused from an earlier release lack the whole group. */}}
{{- define "cronward.hasArchive" -}}
{{- if (.Values.archive).existingSecret }}true{{ end }}
{{- end }}

{{- define "cronward.hasDashboard" -}}
{{- if (.Values.dashboard).enabled }}true{{ end }}
{{- end }}

{{- define "cronward.hasServer" -}}
{{- or (include "cronward.hasArchive" .) (include "cronward.hasDashboard" .) }}
{{- end }}

{{/* Empty on Kubernetes 1.29, which has none. */}}
{{- define "cronward.hasAdmissionPolicies" -}}
{{- if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}true{{ end }}
{{- end }}

{{/* The metadata of an object that belongs to no namespace. Takes `root` and `name`. */}}
{{- define "cronward.clusterMetadata" -}}
name: {{ .name }}
labels:
  {{- include "cronward.labels" .root | nindent 2 }}
{{- end }}

{{/* What puts an admission policy in force. Takes `root` and the policy's `name`. */}}
{{- define "cronward.policyBinding" -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  {{- include "cronward.clusterMetadata" . | nindent 2 }}
spec:
  policyName: {{ .name }}
  validationActions: [Deny]
{{- end }}

{{/*
A role and its binding. Takes `root`, `name`, `rules` and, for a Role, `namespace`.
It is for the operator, unless there is another service `account` or a `group`.
*/}}
{{- define "cronward.grant" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) -}}
{{- $metadata := include "cronward.clusterMetadata" . | fromYaml -}}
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
