# Generated from scripts/generate/chart-values.ts by `npm run generate`. Do not edit.

# The operator and runner images.
image:
  # Required: where you pushed cronward-operator and cronward-runner, such as registry.example.com/platform.
  registry: ""
  # The tag of both images. Empty means the chart's appVersion.
  tag: ""
  # When the kubelet pulls either image.
  pullPolicy: IfNotPresent
  # Names of pull Secrets, in the release's namespace and in each whose jobs use the runner image.
  pullSecrets: []

# The pods that run the runner image.
runner:
  # The requests and limits of a job that has neither an image nor resources of its own.
  resources:
    requests:
      cpu: 10m
      memory: 64Mi

# The server that mail is sent through.
smtp:
  # The server's name or address. Empty means that no mail is sent.
  host: ""
  # The server's port.
  port: 587
  # `starttls` upgrades a plain connection, `tls` encrypts from the start, and `none` never does.
  tls: starttls
  # The sender, required with a host: `cronward <cronward@example.com>`.
  from: ""
  # A Secret in the release's namespace, with the keys `username` and `password`, or those of OAuth2.
  existingSecret: ""
  # Logging in with a token in place of a password.
  oauth2:
    # `microsoft` reads `username`, `tenantId`, `clientId` and `clientSecret`, and `google` reads `username` and `serviceAccountKey`.
    provider: ""
    # The token endpoint, for a national cloud. Empty means the provider's usual one.
    tokenUrl: ""
    # The scope to ask for. Empty means the provider's usual one.
    scope: ""
  # The name to greet the server with. Empty means the sender's domain.
  clientName: ""

# What every notification and the archive call this cluster, such as `prod-eu`.
clusterName: ""

# PEM certificates that mail, channels, the archive and the dashboard's login trust, beside the public authorities.
privateCa: ""

# What tenants may send.
notifications:
  # The domains that mail may go to, such as `example.com` or `*.example.com`. Empty allows all.
  allowedDomains: []
  # With false, no mail or channel gets the end of a log.
  includeLogs: true
  # Who is alerted for a job that names nobody, in a namespace that names nobody.
  fallback:
    # The addresses.
    emailOnFailure: []
    # The names of the channels.
    channels: []
  # A namespace's mail beyond this rate becomes one digest at the end of the period.
  mailRate:
    # How many a namespace may send in a period. 0 is no limit.
    mails: 0
    # The length of the period.
    seconds: 3600

# Where jobs may send notifications, by the name that they give in alerts.channels.
channels: {}

# The operator's own heartbeat.
heartbeat:
  # A Secret in the release's namespace with the key `url`, which the leader pings while it works.
  existingSecret: ""
  # The time between pings.
  intervalSeconds: 60

# Keeps every verdict, log and action in PostgreSQL, and adds cronward-server. It needs clusterName.
archive:
  # A Secret in the release's namespace with a PostgreSQL URL. Empty means that there is no archive.
  existingSecret: ""
  # The key that holds the URL. CloudNativePG's is `uri`.
  key: url
  # A Secret with the key `ca.crt`, the database's private authority. Empty means that of existingSecret, if it has one.
  caSecret: ""
  # How long verdicts and actions are kept.
  days: 400
  # How long logs are kept. With 0, none is stored.
  logDays: 30
  # Of a longer log, the start and the end are stored. From 1 KiB to 16 MiB.
  logBytes: 1048576

# One dashboard for everybody, behind a login.
dashboard:
  # Has cronward-server serve it, and notifications link to it.
  enabled: false
  # Required: where people open it, with no path. It is https, or http for localhost and 127.0.0.1.
  url: ""
  # Adds buttons to run, rerun, stop, silence and pause. It needs Kubernetes 1.30.
  actions: false
  # The OpenID Connect provider that people log in at.
  oidc:
    # Required: the provider's issuer, an https URL.
    issuer: ""
    # Required: the client whose redirect URI is dashboard.url and `/callback`.
    clientId: ""
    # Required: a Secret in the release's namespace with the key `clientSecret`.
    existingSecret: ""
    # The ID token's claim that names the user. An `email` must be verified.
    usernameClaim: email
    # Required: what comes before a user's name in RoleBindings, such as `oidc:`.
    usernamePrefix: ""
    # The ID token's claim that lists the user's groups.
    groupsClaim: groups
    # Required: what comes before a group's name in RoleBindings, such as `oidc:`.
    groupsPrefix: ""
    # The scopes to ask for. Some providers send groups only with the scope `groups`.
    scopes:
      - openid
      - email
      - profile
  # An Ingress for the host of dashboard.url.
  ingress:
    # Adds it.
    enabled: false
    # Its class. Empty means the cluster's default.
    className: ""
    # Further annotations for it.
    annotations: {}
    # The Secret with the host's certificate. Empty leaves TLS to the controller or a load balancer.
    tlsSecret: ""
  # An HTTPRoute for the host of dashboard.url. It needs Gateway API 1.2.
  httpRoute:
    # Adds it.
    enabled: false
    # Required: the Gateways that it attaches to.
    parentRefs: []
    # Annotations for it.
    annotations: {}

# cronward-server, which exists with the archive or the dashboard.
server:
  # Its pods. More than one are spread over nodes, and get a PodDisruptionBudget.
  replicas: 1
  # Its container's requests and limits.
  resources:
    requests:
      cpu: 10m
      memory: 96Mi
    limits:
      memory: 512Mi

# Watch only these namespaces, with a Role in each. They must exist. Empty watches all.
watchNamespaces: []

# Lets jobs observe plain CronJobs. The operator then watches every CronJob, Job and pod, and not only its own.
observe: false

# Prometheus metrics, on port 8080 at /metrics.
metrics:
  # With false, there are no series for single jobs.
  perJob: true
  # Adds a Service and a ServiceMonitor. It needs the Prometheus Operator.
  serviceMonitor: false
  # Adds a PrometheusRule. It needs the Prometheus Operator.
  alertRules: false
  # Labels by which Prometheus selects those two.
  labels: {}

# Limits on the traffic of the operator and the server.
networkPolicy:
  # Adds a NetworkPolicy for the operator's pods, and one for the server's.
  enabled: false
  # The peers that may scrape the operator. Without any, none may.
  metricsFrom: []
  # The egress rules of both. Without any, they may reach the ports 53, 5353, 443, 6443, smtp.port, 5432 with an archive, and the port of dashboard.oidc.issuer.
  egress: []

# Operator pods. One leads, and the others stand by.
replicas: 1

# Lets a drain evict only one of the operator's pods at a time.
podDisruptionBudget: false

# The least severe level that the operator and the server log.
logLevel: info

# The operator container's requests and limits. These are for up to 10,000 jobs.
resources:
  requests:
    cpu: 50m
    memory: 192Mi
  limits:
    memory: 512Mi

# Further environment variables for the operator. HTTPS_PROXY, HTTP_PROXY and NO_PROXY also apply to the dashboard's login.
extraEnv: []

# Further volumes for the operator's pods.
extraVolumes: []

# Further mounts for the operator's container.
extraVolumeMounts: []

# Further annotations for the operator's and the server's pods.
podAnnotations: {}

# Further labels for the operator's and the server's pods.
podLabels: {}

# The priority class of the operator's and the server's pods.
priorityClassName: ""

# The node selector of the operator's and the server's pods.
nodeSelector: {}

# The tolerations of the operator's and the server's pods.
tolerations: []

# The affinity of the operator's pods. The server's take its nodeAffinity.
affinity: {}

# How the operator's pods are spread.
topologySpreadConstraints: []
