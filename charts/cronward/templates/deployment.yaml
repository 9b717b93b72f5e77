{{- define "cronward.operatorSources" -}}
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
{{- end -}}

apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cronward.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "cronward.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "cronward.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      annotations:
        {{- /* The environment is read once, so new settings need new pods. */}}
        checksum/config: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: cronward
      {{- include "cronward.pod" . | nindent 6 }}
      containers:
        - name: operator
          {{- include "cronward.container" . | nindent 10 }}
          envFrom:
            - configMapRef:
                name: cronward
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- if .Values.privateCa }}
            - name: NODE_EXTRA_CA_CERTS
              value: /etc/cronward/ca.crt
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          volumeMounts:
            {{- include "cronward.volumeMounts" . | nindent 12 }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 3
            timeoutSeconds: 3
          {{- with .Values.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
      volumes:
        {{- /* Files, unlike variables, follow a Secret that is rotated. */}}
        - name: secrets
          projected:
            sources:
              {{- include "cronward.operatorSources" . | trim | default "[]" | nindent 14 }}
        {{- if .Values.privateCa }}
        - name: private-ca
          configMap:
            name: cronward-ca
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints: {{ toJson . }}
      {{- end }}
