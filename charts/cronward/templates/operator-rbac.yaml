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
  # A finished Job is pruned once it is recorded and reported.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, delete]
  # Pods give the cause of a failure, and their logs go into the mail.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # A namespace can carry the toggle.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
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
  # Leader election. RBAC cannot limit create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cronward]
    verbs: [get, update]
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
