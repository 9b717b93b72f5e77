import { z } from "zod";
import type { ArchiveSettings } from "../core/archive/writing.js";
import type { Installation } from "../core/decision/observation.js";
import { withoutEmpty } from "../core/environment.js";
import { channelsOf, channelVariables, json } from "../notify/channel-variables.js";
import type { ChannelSettings } from "../notify/channel.js";
import { secretIn, type Secret } from "../notify/secret.js";
import { loginOf, loginVariables } from "../notify/smtp-login.js";
import { TLS_MODES, type SmtpSettings } from "../notify/smtp.js";

export interface MailRateLimit {
  mails: number;
  seconds: number;
}

export interface Settings {
  podName: string;
  namespace: string;
  /** The name of the ConfigMap that carries the cluster's toggle, and of the leader's Lease. */
  instance: string;
  logLevel: string;
  /** The only namespaces to watch. Empty means all. */
  watchNamespaces: string[];
  installation: Installation;
  clusterName?: string;
  /** The shared dashboard's origin, which notifications link to. */
  dashboardUrl?: string;
  includeLogs: boolean;
  mailRate?: MailRateLimit;
  perJobMetrics: boolean;
  smtp?: SmtpSettings;
  channels: Record<string, ChannelSettings>;
  /** Where the leader reports that it is alive. */
  heartbeat?: { secret: Secret; intervalSeconds: number };
  archive?: ArchiveSettings;
}

const list = z
  .string()
  .transform((text) => text.split(","))
  .default([]);

const environmentSchema = z.object({
  POD_NAME: z.string(),
  POD_NAMESPACE: z.string(),
  CRONWARD_INSTANCE: z.string(),
  CRONWARD_RUNNER_IMAGE: z.string(),
  CRONWARD_RUNNER_PULL_POLICY: z.string().optional(),
  CRONWARD_RUNNER_PULL_SECRETS: list,
  CRONWARD_RUNNER_RESOURCES: json(z.looseObject({})).optional(),
  CRONWARD_WATCH_NAMESPACES: list,
  CRONWARD_ALLOWED_DOMAINS: list,
  CRONWARD_FALLBACK_EMAIL: list,
  CRONWARD_FALLBACK_CHANNELS: list,
  CRONWARD_NAMES_VERIFIED: z.stringbool().default(false),
  CRONWARD_OBSERVE: z.stringbool().default(false),
  CRONWARD_CLUSTER_NAME: z.string().optional(),
  CRONWARD_DASHBOARD_URL: z.string().optional(),
  CRONWARD_INCLUDE_LOGS: z.stringbool().default(true),
  CRONWARD_MAIL_RATE: json(z.object({ mails: z.int(), seconds: z.int() })).optional(),
  CRONWARD_PER_JOB_METRICS: z.stringbool().default(true),
  ...channelVariables.shape,
  ARCHIVE_SECRET_DIR: z.string().optional(),
  ARCHIVE_DAYS: z.coerce.number().default(400),
  ARCHIVE_LOG_DAYS: z.coerce.number().default(30),
  ARCHIVE_LOG_BYTES: z.coerce.number().default(1024 * 1024),
  HEARTBEAT_SECRET_DIR: z.string().optional(),
  HEARTBEAT_SECONDS: z.coerce.number().default(60),
  LOG_LEVEL: z.string().default("info"),
  SMTP_HOST: z.string().optional(),
  SMTP_PORT: z.coerce.number().default(587),
  SMTP_TLS: z.enum(TLS_MODES).default("starttls"),
  SMTP_FROM: z.string().default(""),
  SMTP_CLIENT_NAME: z.string().optional(),
  ...loginVariables.shape,
});

/** Reads what the chart puts in the environment. */
export function readSettings(environment: NodeJS.ProcessEnv): Settings {
  const parsed = environmentSchema.safeParse(withoutEmpty(environment));
  if (!parsed.success)
    throw new Error(`The environment is not as the chart sets it:\n${z.prettifyError(parsed.error)}`);
  const env = parsed.data;
  const [channels, archive] = [channelsOf(env), archiveOf(env)];
  return {
    podName: env.POD_NAME,
    namespace: env.POD_NAMESPACE,
    instance: env.CRONWARD_INSTANCE,
    logLevel: env.LOG_LEVEL,
    watchNamespaces: env.CRONWARD_WATCH_NAMESPACES,
    clusterName: env.CRONWARD_CLUSTER_NAME,
    dashboardUrl: env.CRONWARD_DASHBOARD_URL,
    includeLogs: env.CRONWARD_INCLUDE_LOGS,
    mailRate: env.CRONWARD_MAIL_RATE?.mails ? env.CRONWARD_MAIL_RATE : undefined,
    perJobMetrics: env.CRONWARD_PER_JOB_METRICS,
    channels,
    heartbeat: env.HEARTBEAT_SECRET_DIR
      ? { secret: secretIn(env.HEARTBEAT_SECRET_DIR), intervalSeconds: env.HEARTBEAT_SECONDS }
      : undefined,
    archive,
    installation: {
      channels,
      allowedDomains: env.CRONWARD_ALLOWED_DOMAINS.map((domain) => domain.toLowerCase()),
      fallback: { emailOnFailure: env.CRONWARD_FALLBACK_EMAIL, channels: env.CRONWARD_FALLBACK_CHANNELS },
      areNamesVerified: env.CRONWARD_NAMES_VERIFIED,
      mayObserve: env.CRONWARD_OBSERVE,
      archive,
      runner: {
        image: env.CRONWARD_RUNNER_IMAGE,
        pullPolicy: env.CRONWARD_RUNNER_PULL_POLICY,
        pullSecrets: env.CRONWARD_RUNNER_PULL_SECRETS,
        resources: env.CRONWARD_RUNNER_RESOURCES,
      },
    },
    smtp: env.SMTP_HOST
      ? {
          host: env.SMTP_HOST,
          port: env.SMTP_PORT,
          tls: env.SMTP_TLS,
          from: env.SMTP_FROM,
          clientName: env.SMTP_CLIENT_NAME,
          login: loginOf(env),
        }
      : undefined,
  };
}

function archiveOf(env: z.infer<typeof environmentSchema>): ArchiveSettings | undefined {
  if (!env.ARCHIVE_SECRET_DIR) return undefined;
  if (!env.CRONWARD_CLUSTER_NAME) throw new Error("The archive needs a name for this cluster: set clusterName.");
  return {
    clusterName: env.CRONWARD_CLUSTER_NAME,
    secretFolder: env.ARCHIVE_SECRET_DIR,
    days: env.ARCHIVE_DAYS,
    logDays: env.ARCHIVE_LOG_DAYS,
    logBytes: env.ARCHIVE_LOG_BYTES,
  };
}
