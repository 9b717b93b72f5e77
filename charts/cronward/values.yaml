image:
  # Required: where you pushed cronward-operator and cronward-runner, such as registry.example.com/platform.
  registry: ""
  # The tag of both images. Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of pull Secrets. They must exist here, and in each namespace whose jobs use the runner image.
  pullSecrets: []

smtp:
  # Empty means that no mail is sent.
  host: ""
  port: 587
  # starttls, tls (usually with port 465) or none.
  tls: starttls
  # The sender, required with a host: "cronward <cronward@example.com>".
  from: ""
  # A Secret in the release's namespace, with the keys `username` and `password`.
  existingSecret: ""

# One replica leads, and the others stand by.
replicas: 1

# trace, debug, info, warn or error.
logLevel: info

resources:
  requests:
    cpu: 50m
    memory: 128Mi
  limits:
    memory: 512Mi

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
