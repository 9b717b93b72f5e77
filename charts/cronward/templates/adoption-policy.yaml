{{- /* Adopting rewrites a CronJob, so it takes the right to do that. */ -}}
{{- if include "cronward.hasAdmissionPolicies" . }}
{{- $policy := dict "root" . "name" "cronward-adoption" }}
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
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: asks-to-adopt
      # When a server-side apply removes the last annotation, they are null.
      expression: >-
        has(object.metadata.annotations) && object.metadata.annotations != null &&
        'cronward.dev/adopt' in object.metadata.annotations &&
        (oldObject == null || !has(oldObject.metadata.annotations) ||
        !('cronward.dev/adopt' in oldObject.metadata.annotations) ||
        oldObject.metadata.annotations['cronward.dev/adopt'] != object.metadata.annotations['cronward.dev/adopt'])
  validations:
    - expression: authorizer.group('batch').resource('cronjobs').namespace(request.namespace).check('update').allowed()
      reason: Forbidden
      message: cronward.dev/adopt takes over a CronJob, so it needs the right to update CronJobs in this namespace
---
{{ include "cronward.policyBinding" $policy }}
{{- end }}
