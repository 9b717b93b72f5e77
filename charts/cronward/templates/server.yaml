{{- if include "cronward.hasServer" . }}
{{- $hasArchive := include "cronward.hasArchive" . }}
{{- $hasDashboard := include "cronward.hasDashboard" . }}
{{- /* Reused values lack the defaults. */}}
{{- $server := .Values.server | default dict }}
{{- $replicas := dig "replicas" 1 $server | int }}
{{- $resources := dig "resources" (fromYaml "{requests: {cpu: 10m, memory: 96Mi}, limits: {memory: 512Mi}}") $server }}
apiVersion: v1
kind: Service
metadata:
  {{- include "cronward.server.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "cronward.server.selectorLabels" . | nindent 4 }}
  ports:
    - name: http
      port: 8080
    {{- if $hasDashboard }}
    # A port of its own, so that an Ingress never exposes the archive's routes.
    - name: dashboard
      port: 8081
    {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cronward.server.metadata" . | nindent 2 }}
spec:
  replicas: {{ $replicas }}
  selector:
    matchLabels:
      {{- include "cronward.server.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "cronward.server.labels" . | fromYaml) (.Values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
      {{- /* Node reads the authorities once, so new ones need a new pod. */}}
      {{- with .Values.privateCa }}{{ $_ := set $annotations "checksum/ca" (sha256sum .) }}{{ end }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: cronward-server
      {{- include "cronward.pod" . | nindent 6 }}
      containers:
        - name: server
          {{- include "cronward.container" . | nindent 10 }}
          command: [node, /app/server.mjs]
          env:
            - name: CRONWARD_CLUSTER_NAME
              value: {{ .Values.clusterName | default "" | quote }}
            - name: CRONWARD_WATCH_NAMESPACES
              value: {{ join "," (uniq .Values.watchNamespaces) | quote }}
            {{- if $hasArchive }}
            - name: ARCHIVE_SECRET_DIR
              value: {{ include "cronward.secretsPath" . }}/archive
            {{- end }}
            {{- if $hasDashboard }}
            - name: DASHBOARD
              value: {{ include "cronward.dashboard.settings" . | quote }}
            - name: OIDC_SECRET_DIR
              value: {{ include "cronward.secretsPath" . }}/oidc
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            {{- /* The rest of extraEnv is the operator's, and may hold its secrets. */}}
            {{- range .Values.extraEnv }}
            {{- if has (upper .name) (list "HTTPS_PROXY" "HTTP_PROXY" "NO_PROXY") }}
            - {{ toJson . }}
            {{- end }}
            {{- end }}
            {{- end }}
            - name: LOG_LEVEL
              value: {{ .Values.logLevel | quote }}
            {{- if .Values.privateCa }}
            - name: NODE_EXTRA_CA_CERTS
              value: /etc/cronward/ca.crt
            {{- end }}
          volumeMounts:
            {{- include "cronward.volumeMounts" . | nindent 12 }}
          ports:
            - name: http
              containerPort: 8080
            {{- if $hasDashboard }}
            - name: dashboard
              containerPort: 8081
            {{- end }}
          {{- /* No probe asks the database or the provider: while one is down, the server must be there to say so. */}}
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
            timeoutSeconds: 5
          resources:
            {{- toYaml $resources | nindent 12 }}
      volumes:
        - name: secrets
          projected:
            sources:
              {{- if $hasArchive }}
              {{- include "cronward.archiveSources" . | nindent 14 }}
              {{- end }}
              {{- if $hasDashboard }}
              {{- $source := dict "folder" "oidc" "name" (.Values.dashboard.oidc).existingSecret "keys" (list "clientSecret") }}
              {{- include "cronward.secretSource" $source | nindent 14 }}
              {{- end }}
        {{- if .Values.privateCa }}
        - name: private-ca
          configMap:
            name: cronward-ca
        {{- end }}
      {{- /* What keeps the operator's replicas apart could leave no node for this pod. */}}
      {{- with (.Values.affinity).nodeAffinity }}
      affinity:
        nodeAffinity: {{ toJson . }}
      {{- end }}
      {{- if gt $replicas 1 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "cronward.server.selectorLabels" . | nindent 14 }}
      {{- end }}
{{- if gt $replicas 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "cronward.server.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "cronward.server.selectorLabels" . | nindent 6 }}
{{- end }}
{{- end }}
