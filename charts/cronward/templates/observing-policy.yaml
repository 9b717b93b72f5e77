{{- /*
Observing can mail the log of someone else's pod, so it takes the right to read that. The policy is there whatever
the value `observe` says, or a job could be planted before it is turned on.
*/ -}}
{{- if include "cronward.hasAdmissionPolicies" . }}
{{- $policy := dict "root" . "name" "cronward-observing" }}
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
    # One that stops observing may still have a run going, whose log would go to its new recipients.
    - name: observes-or-did
      expression: >-
        object.?spec.?observe.orValue(false) == true ||
        (oldObject != null && oldObject.?spec.?observe.orValue(false) == true)
    - name: sets-the-spec
      expression: oldObject == null || object.?spec != oldObject.?spec
  validations:
    - expression: authorizer.group('').resource('pods').subresource('log').namespace(request.namespace).check('get').allowed()
      reason: Forbidden
      message: a job with observe can mail the logs of its CronJob, so writing its spec needs the right to get pods/log in this namespace
---
{{ include "cronward.policyBinding" $policy }}
{{- end }}
