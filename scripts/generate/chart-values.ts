// The chart's values, once. values.yaml, values.schema.json and the reference are generated from this.
import { z } from "zod";
import { RUNNER_RESOURCES } from "../../core/cronjob/pod.js";
import { ADDRESS_LIMIT, addressSchema, CHANNEL_LIMIT } from "../../core/resource/spec.js";
import { CHANNEL_TYPES } from "../../notify/channel.js";
import { OAUTH2_PROVIDERS } from "../../notify/smtp-login.js";
import { TLS_MODES } from "../../notify/smtp.js";

const names = z.array(z.string().min(1));
const strings = z.record(z.string(), z.string());
const quantity = z.string().regex(/^(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/);
const quantities = z.record(z.string(), z.union([quantity, z.number()]));
const passedOn = z.looseObject({});

const channel = z.strictObject({
  type: z
    .enum(CHANNEL_TYPES)
    .describe(
      "A signed JSON webhook, a Slack incoming webhook, a Teams workflow, a PagerDuty service, or the ping URL of a monitor.",
    ),
  existingSecret: z
    .string()
    .min(1)
    .describe(
      "A Secret in the release's namespace with the key `url`, and for a webhook also `signingKey`. For PagerDuty it has `routingKey`, and `url` is optional.",
    ),
  events: z
    .enum(["alerts", "runs"])
    .describe(
      "`alerts`, the default, is what emailOnFailure gets. `runs` adds successes. A heartbeat and PagerDuty ignore it.",
    )
    .optional(),
  namespaces: names.describe("The namespaces whose jobs may use it. Without a list, all may.").optional(),
});

const oidc = z.strictObject({
  issuer: z.string().describe("Required: the provider's issuer, an https URL.").default(""),
  clientId: z
    .string()
    .describe("Required: the client whose redirect URI is dashboard.url and `/callback`.")
    .default(""),
  existingSecret: z
    .string()
    .describe("Required: a Secret in the release's namespace with the key `clientSecret`.")
    .default(""),
  usernameClaim: z
    .string()
    .min(1)
    .describe("The ID token's claim that names the user. An `email` must be verified.")
    .default("email"),
  usernamePrefix: z
    .string()
    .describe("Required: what comes before a user's name in RoleBindings, such as `oidc:`.")
    .default(""),
  groupsClaim: z.string().min(1).describe("The ID token's claim that lists the user's groups.").default("groups"),
  groupsPrefix: z
    .string()
    .describe("Required: what comes before a group's name in RoleBindings, such as `oidc:`.")
    .default(""),
  scopes: z
    .array(z.string().regex(/^\S+$/))
    .describe("The scopes to ask for. Some providers send groups only with the scope `groups`.")
    .default(["openid", "email", "profile"]),
});

const dashboard = z.strictObject({
  enabled: z.boolean().describe("Has cronward-server serve it, and notifications link to it.").default(false),
  url: z
    .string()
    .describe("Required: where people open it, with no path. It is https, or http for localhost and 127.0.0.1.")
    .default(""),
  actions: z
    .boolean()
    .describe("Adds buttons to run, rerun, stop, silence and pause. It needs Kubernetes 1.30.")
    .default(false),
  oidc: oidc.describe("The OpenID Connect provider that people log in at.").optional(),
  ingress: z
    .strictObject({
      enabled: z.boolean().describe("Adds it.").default(false),
      className: z.string().describe("Its class. Empty means the cluster's default.").default(""),
      annotations: strings.describe("Further annotations for it.").default({}),
      tlsSecret: z
        .string()
        .describe("The Secret with the host's certificate. Empty leaves TLS to the controller or a load balancer.")
        .default(""),
    })
    .describe("An Ingress for the host of dashboard.url.")
    .optional(),
  httpRoute: z
    .strictObject({
      enabled: z.boolean().describe("Adds it.").default(false),
      parentRefs: z.array(passedOn).describe("Required: the Gateways that it attaches to.").default([]),
      annotations: strings.describe("Annotations for it.").default({}),
    })
    .describe("An HTTPRoute for the host of dashboard.url. It needs Gateway API 1.2.")
    .optional(),
});

// A group that a release adds is optional, since `helm upgrade --reuse-values` does not bring in its defaults.
export const chartValuesSchema = z.strictObject({
  global: passedOn
    .describe("What a parent chart shares with its dependencies. This chart reads none of it.")
    .optional(),
  image: z
    .strictObject({
      registry: z
        .string()
        .describe(
          "Required: where you pushed cronward-operator and cronward-runner, such as registry.example.com/platform.",
        )
        .default(""),
      tag: z.string().describe("The tag of both images. Empty means the chart's appVersion.").default(""),
      pullPolicy: z
        .enum(["Always", "IfNotPresent", "Never"])
        .describe("When the kubelet pulls either image.")
        .default("IfNotPresent"),
      pullSecrets: names
        .describe("Names of pull Secrets, in the release's namespace and in each whose jobs use the runner image.")
        .default([]),
    })
    .describe("The operator and runner images."),
  runner: z
    .strictObject({
      resources: z
        .strictObject({
          requests: quantities.describe("What it requests.").optional(),
          limits: quantities.describe("Its limits.").optional(),
        })
        .describe("The requests and limits of a job that has neither an image nor resources of its own.")
        .default(RUNNER_RESOURCES),
    })
    .describe("The pods that run the runner image.")
    .optional(),
  smtp: z
    .strictObject({
      host: z.string().describe("The server's name or address. Empty means that no mail is sent.").default(""),
      port: z.int().min(1).max(65535).describe("The server's port.").default(587),
      tls: z
        .enum(TLS_MODES)
        .describe("`starttls` upgrades a plain connection, `tls` encrypts from the start, and `none` never does.")
        .default("starttls"),
      from: z.string().describe("The sender, required with a host: `cronward <cronward@example.com>`.").default(""),
      existingSecret: z
        .string()
        .describe("A Secret in the release's namespace, with the keys `username` and `password`, or those of OAuth2.")
        .default(""),
      oauth2: z
        .strictObject({
          provider: z
            .enum(["", ...OAUTH2_PROVIDERS])
            .describe(
              "`microsoft` reads `username`, `tenantId`, `clientId` and `clientSecret`, and `google` reads `username` and `serviceAccountKey`.",
            )
            .default(""),
          tokenUrl: z
            .string()
            .regex(/^(https?:\/\/[^\s/]+\S*)?$/)
            .describe("The token endpoint, for a national cloud. Empty means the provider's usual one.")
            .default(""),
          scope: z.string().describe("The scope to ask for. Empty means the provider's usual one.").default(""),
        })
        .describe("Logging in with a token in place of a password.")
        .optional(),
      clientName: z
        .string()
        .regex(/^\S*$/)
        .describe("The name to greet the server with. Empty means the sender's domain.")
        .default(""),
    })
    .describe("The server that mail is sent through."),
  clusterName: z
    .string()
    .max(100)
    .regex(/^([A-Za-z0-9][A-Za-z0-9 ._:/-]*)?$/)
    .describe("What every notification and the archive call this cluster, such as `prod-eu`.")
    .default("")
    .optional(),
  privateCa: z
    .string()
    .describe(
      "PEM certificates that mail, channels, the archive and the dashboard's login trust, beside the public authorities.",
    )
    .default(""),
  notifications: z
    .strictObject({
      allowedDomains: z
        .array(z.string().regex(/^(\*\.)?[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$/))
        .describe("The domains that mail may go to, such as `example.com` or `*.example.com`. Empty allows all.")
        .default([]),
      includeLogs: z.boolean().describe("With false, no mail or channel gets the end of a log.").default(true),
      fallback: z
        .strictObject({
          emailOnFailure: z.array(addressSchema).max(ADDRESS_LIMIT).describe("The addresses.").default([]),
          channels: names.max(CHANNEL_LIMIT).describe("The names of the channels.").default([]),
        })
        .describe("Who is alerted for a job that names nobody, in a namespace that names nobody.")
        .optional(),
      mailRate: z
        .strictObject({
          mails: z
            .int()
            .min(0)
            .max(1_000_000)
            .describe("How many a namespace may send in a period. 0 is no limit.")
            .default(0),
          seconds: z.int().min(1).max(86_400).describe("The length of the period.").default(3600),
        })
        .describe("A namespace's mail beyond this rate becomes one digest at the end of the period."),
    })
    .describe("What tenants may send."),
  channels: z
    .record(z.string().regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/), channel)
    .describe("Where jobs may send notifications, by the name that they give in alerts.channels.")
    .default({}),
  heartbeat: z
    .strictObject({
      existingSecret: z
        .string()
        .describe("A Secret in the release's namespace with the key `url`, which the leader pings while it works.")
        .default(""),
      intervalSeconds: z.int().min(1).max(86_400).describe("The time between pings.").default(60),
    })
    .describe("The operator's own heartbeat."),
  archive: z
    .strictObject({
      existingSecret: z
        .string()
        .describe("A Secret in the release's namespace with a PostgreSQL URL. Empty means that there is no archive.")
        .default(""),
      key: z
        .string()
        .regex(/^[\w.-]+$/)
        .describe("The key that holds the URL. CloudNativePG's is `uri`.")
        .default("url"),
      caSecret: z
        .string()
        .describe(
          "A Secret with the key `ca.crt`, the database's private authority. Empty means that of existingSecret, if it has one.",
        )
        .default(""),
      days: z.int().min(1).max(36_500).describe("How long verdicts and actions are kept.").default(400),
      logDays: z.int().min(0).max(36_500).describe("How long logs are kept. With 0, none is stored.").default(30),
      logBytes: z
        .int()
        .min(2 ** 10)
        .max(2 ** 24)
        .describe("Of a longer log, the start and the end are stored. From 1 KiB to 16 MiB.")
        .default(2 ** 20),
    })
    .describe("Keeps every verdict, log and action in PostgreSQL, and adds cronward-server. It needs clusterName.")
    .optional(),
  dashboard: dashboard.describe("One dashboard for everybody, behind a login.").optional(),
  server: z
    .strictObject({
      replicas: z
        .int()
        .min(0)
        .max(100)
        .describe("Its pods. More than one are spread over nodes, and get a PodDisruptionBudget.")
        .default(1),
      resources: passedOn
        .describe("Its container's requests and limits.")
        .default({ requests: { cpu: "10m", memory: "96Mi" }, limits: { memory: "512Mi" } }),
    })
    .describe("cronward-server, which exists with the archive or the dashboard.")
    .optional(),
  watchNamespaces: names
    .describe("Watch only these namespaces, with a Role in each. They must exist. Empty watches all.")
    .default([]),
  observe: z
    .boolean()
    .describe(
      "Lets jobs observe plain CronJobs. The operator then watches every CronJob, Job and pod, and not only its own.",
    )
    .default(false)
    .optional(),
  metrics: z
    .strictObject({
      perJob: z.boolean().describe("With false, there are no series for single jobs.").default(true),
      serviceMonitor: z
        .boolean()
        .describe("Adds a Service and a ServiceMonitor. It needs the Prometheus Operator.")
        .default(false),
      alertRules: z.boolean().describe("Adds a PrometheusRule. It needs the Prometheus Operator.").default(false),
      labels: strings.describe("Labels by which Prometheus selects those two.").default({}),
    })
    .describe("Prometheus metrics, on port 8080 at /metrics."),
  networkPolicy: z
    .strictObject({
      enabled: z
        .boolean()
        .describe("Adds a NetworkPolicy for the operator's pods, and one for the server's.")
        .default(false),
      metricsFrom: z
        .array(passedOn)
        .describe("The peers that may scrape the operator. Without any, none may.")
        .default([]),
      egress: z
        .array(passedOn)
        .describe(
          "The egress rules of both. Without any, they may reach the ports 53, 5353, 443, 6443, smtp.port, 5432 with an archive, and the port of dashboard.oidc.issuer.",
        )
        .default([]),
    })
    .describe("Limits on the traffic of the operator and the server."),
  replicas: z.int().min(0).max(100).describe("Operator pods. One leads, and the others stand by.").default(1),
  podDisruptionBudget: z
    .boolean()
    .describe("Lets a drain evict only one of the operator's pods at a time.")
    .default(false),
  logLevel: z
    .enum(["trace", "debug", "info", "warn", "error"])
    .describe("The least severe level that the operator and the server log.")
    .default("info"),
  resources: passedOn
    .describe("The operator container's requests and limits. These are for up to 10,000 jobs.")
    .default({ requests: { cpu: "50m", memory: "192Mi" }, limits: { memory: "512Mi" } }),
  extraEnv: z
    .array(passedOn)
    .describe(
      "Further environment variables for the operator. HTTPS_PROXY, HTTP_PROXY and NO_PROXY also apply to the dashboard's login.",
    )
    .default([]),
  extraVolumes: z.array(passedOn).describe("Further volumes for the operator's pods.").default([]),
  extraVolumeMounts: z.array(passedOn).describe("Further mounts for the operator's container.").default([]),
  podAnnotations: strings.describe("Further annotations for the operator's and the server's pods.").default({}),
  podLabels: strings.describe("Further labels for the operator's and the server's pods.").default({}),
  priorityClassName: z.string().describe("The priority class of the operator's and the server's pods.").default(""),
  nodeSelector: strings.describe("The node selector of the operator's and the server's pods.").default({}),
  tolerations: z.array(passedOn).describe("The tolerations of the operator's and the server's pods.").default([]),
  affinity: passedOn.describe("The affinity of the operator's pods. The server's take its nodeAffinity.").default({}),
  topologySpreadConstraints: z.array(passedOn).describe("How the operator's pods are spread.").default([]),
});
