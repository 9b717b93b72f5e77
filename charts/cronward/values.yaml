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

# Where jobs may send notifications, by naming them in alerts.channels.
channels: {}
#  ops:
#    type: slack # or webhook, or heartbeat
#    existingSecret: ops-slack # with the key `url`, and for a webhook also `signingKey`
#    events: alerts # or runs, to hear of successes too
#    namespaces: [shop] # whose jobs may use it; leave it out for all

heartbeat:
  # A Secret with the key `url`, which the leader pings for as long as it works.
  existingSecret: ""
  intervalSeconds: 60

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
