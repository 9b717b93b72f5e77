# These join the built-in roles, so whoever may edit a namespace's CronJobs may edit its ScheduledJobs and Calendars.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronward-view
  labels:
    {{- include "cronward.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [cronward.dev]
    resources: [scheduledjobs, scheduledjobs/status, calendars]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cronward-edit
  labels:
    {{- include "cronward.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  # Not the status: it is the operator's record of what ran and of which mail is owed.
  - apiGroups: [cronward.dev]
    resources: [scheduledjobs, calendars]
    verbs: [create, update, patch, delete, deletecollection]
