apiVersion: v1
kind: ServiceAccount
metadata:
  name: cronward
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronward.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronward
  labels:
    {{- include "cronward.labels" . | nindent 4 }}
rules:
  - apiGroups: [cronward.dev]
    resources: [scheduledjobs]
    verbs: [get, list, watch]
  - apiGroups: [cronward.dev]
    resources: [scheduledjobs/status]
    verbs: [update]
  # No delete: the garbage collector removes a CronJob with its owner.
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get, list, watch, create, update, patch]
  # A tick is skipped by moving lastScheduleTime past it.
  - apiGroups: [batch]
    resources: [cronjobs/status]
    verbs: [patch]
  # Manual and catch-up runs get a Job from us. A patch admits a Job or ends a stuck one, and old ones are pruned.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, patch, delete]
  # Each lock that a gated run holds is a Lease in the job's namespace.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch, create, update, delete]
  # Pods give the cause of a failure, and their logs go into the mail. A patch ends a sidecar that outlives its job.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch, patch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # A namespace can carry the toggle.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  # Only events say why a Job has no pod.
  - apiGroups: [""]
    resources: [events]
    verbs: [list, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cronward
  labels:
    {{- include "cronward.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cronward
subjects:
  - kind: ServiceAccount
    name: cronward
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: cronward
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronward.labels" . | nindent 4 }}
rules:
  # The cluster-wide toggle.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cronward]
    verbs: [list, watch]
  # Leader election.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cronward]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: cronward
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cronward.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cronward
subjects:
  - kind: ServiceAccount
    name: cronward
    namespace: {{ .Release.Namespace | quote }}
