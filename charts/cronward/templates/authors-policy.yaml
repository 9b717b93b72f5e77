{{- /*
Beside an action's annotation, ACTION-by holds NAME@uid:UID=VALUE, and counts only while the UID and the value match.
This lets nobody make them match under another's name. A new object has no UID yet, so creating one needs no check.
*/ -}}
{{- if include "cronward.hasAdmissionPolicies" . }}
{{- $policy := dict "root" . "name" "cronward-authors" }}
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
      # A namespace's annotations can be changed through its subresources too.
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [namespaces, namespaces/status, namespaces/finalize]
        operations: [UPDATE]
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [configmaps]
        resourceNames: [cronward]
        operations: [UPDATE]
  matchConditions:
    - name: has-annotations
      # When a server-side apply removes the last annotation, they are null.
      expression: has(object.metadata.annotations) && dyn(object.metadata.annotations) != null
    - name: is-not-the-server
      expression: request.userInfo.username != 'system:serviceaccount:{{ .Release.Namespace }}:cronward-server'
  variables:
    - name: now
      expression: object.metadata.annotations
    - name: before
      expression: "has(oldObject.metadata.annotations) ? oldObject.metadata.annotations : {}"
    - name: uid
      expression: "'@uid:' + oldObject.metadata.uid + '='"
    - name: signed
      expression: >-
        ['trigger', 'backfill', 'test-alert', 'stop', 'rerun',
        'silenced-until', 'scheduling-disabled', 'scheduling-disabled-until']
        .map(action, 'cronward.dev/' + action)
        .filter(key, key in variables.now && key + '-by' in variables.now &&
        variables.now[key + '-by'].endsWith(variables.uid + variables.now[key]))
    # What is said beside an action is said under its author's name too.
    - name: forged
      expression: >-
        variables.signed.filter(key,
        variables.now[key + '-by'] != request.userInfo.username + variables.uid + variables.now[key] &&
        [key, key + '-by', key + '-reason', key + '-payload'].exists(part,
        part in variables.now ? !(part in variables.before) || variables.before[part] != variables.now[part] : part in variables.before))
  validations:
    - expression: size(variables.forged) == 0
      reason: Forbidden
      messageExpression: >-
        variables.forged[0] + '-by names someone other than you, ' + request.userInfo.username +
        '. Remove it in the same update, as kubectl annotate does with ' + variables.forged[0] + '-by-'
---
{{ include "cronward.policyBinding" $policy }}
{{- end }}
