{{- /*
The dashboard's actions are annotations, but RBAC can only let the server patch a whole ScheduledJob, and with it
choose what runs. This leaves it the annotations of dashboard/deeds.ts.
*/ -}}
{{- if and (include "cronward.hasDashboard" .) .Values.dashboard.actions }}
{{- if not (include "cronward.hasAdmissionPolicies" .) }}
{{- fail (printf "dashboard.actions needs the admission policies of Kubernetes 1.30, which keep the server from changing what a job runs, and this is %s: upgrade the cluster, or pass --set dashboard.actions=false" .Capabilities.KubeVersion.Version) }}
{{- end }}
{{- $policy := dict "root" . "name" "cronward-actions" }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  {{- include "cronward.clusterMetadata" $policy | nindent 2 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [cronward.dev]
        apiVersions: ["*"]
        resources: [scheduledjobs]
        operations: [UPDATE]
  matchConditions:
    - name: is-the-server
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:cronward-server'
  variables:
    - name: allowed
      expression: >-
        ['cronward.dev/trigger', 'cronward.dev/trigger-by',
        'cronward.dev/rerun', 'cronward.dev/rerun-by',
        'cronward.dev/stop', 'cronward.dev/stop-by',
        'cronward.dev/silenced-until', 'cronward.dev/silenced-until-by', 'cronward.dev/silenced-until-reason',
        'scheduling-disabled', 'cronward.dev/scheduling-disabled', 'cronward.dev/scheduling-disabled-by',
        'cronward.dev/scheduling-disabled-until', 'cronward.dev/scheduling-disabled-until-by',
        'cronward.dev/scheduling-disabled-until-reason']
    - name: now
      # When a server-side apply removes the last annotation, they are null.
      expression: "has(object.metadata.annotations) && dyn(object.metadata.annotations) != null ? object.metadata.annotations : {}"
    - name: before
      expression: "has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}"
  validations:
    - expression: object.?spec == oldObject.?spec
      reason: Forbidden
      message: cronward-server may not change a job's spec
    # The API server itself notes each write in managedFields.
    - expression: >-
        [object.metadata, oldObject.metadata].all(fields, dyn(fields).all(field,
        field in ['annotations', 'managedFields'] || dyn(object.metadata)[?field] == dyn(oldObject.metadata)[?field]))
      reason: Forbidden
      message: cronward-server may not change a job's labels, owners, finalizers or other metadata
    - expression: >-
        [variables.now, variables.before].all(keys, keys.all(key,
        key in variables.allowed || variables.now[?key] == variables.before[?key]))
      reason: Forbidden
      message: cronward-server may change only the annotations that run, rerun, stop, silence and pause a job
---
{{ include "cronward.policyBinding" $policy }}
{{- end }}
