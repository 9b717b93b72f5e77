import { z } from "zod";
import type { Installation } from "../core/decision/observation.js";
import type { SmtpSettings } from "../notify/smtp.js";

export interface Settings {
  podName: string;
  namespace: string;
  /** The name of the ConfigMap that carries the cluster's toggle, and of the leader's Lease. */
  instance: string;
  logLevel: string;
  installation: Installation;
  smtp?: SmtpSettings;
}

const environmentSchema = z.object({
  POD_NAME: z.string(),
  POD_NAMESPACE: z.string(),
  CRONWARD_INSTANCE: z.string(),
  CRONWARD_RUNNER_IMAGE: z.string(),
  CRONWARD_RUNNER_PULL_POLICY: z.string().optional(),
  CRONWARD_RUNNER_PULL_SECRETS: z.string().optional(),
  LOG_LEVEL: z.string().default("info"),
  SMTP_HOST: z.string().optional(),
  SMTP_PORT: z.coerce.number().default(587),
  SMTP_TLS: z.enum(["starttls", "tls", "none"]).default("starttls"),
  SMTP_FROM: z.string().default(""),
  SMTP_USERNAME: z.string().optional(),
  SMTP_PASSWORD: z.string().optional(),
});

/** Reads what the chart puts in the environment. An empty variable is an unset one. */
export function readSettings(environment: NodeJS.ProcessEnv): Settings {
  const parsed = environmentSchema.safeParse(
    Object.fromEntries(Object.entries(environment).filter(([, value]) => value)),
  );
  if (!parsed.success)
    throw new Error(`The environment is not as the chart sets it:\n${z.prettifyError(parsed.error)}`);
  const env = parsed.data;
  return {
    podName: env.POD_NAME,
    namespace: env.POD_NAMESPACE,
    instance: env.CRONWARD_INSTANCE,
    logLevel: env.LOG_LEVEL,
    installation: {
      runner: {
        image: env.CRONWARD_RUNNER_IMAGE,
        pullPolicy: env.CRONWARD_RUNNER_PULL_POLICY,
        pullSecrets: env.CRONWARD_RUNNER_PULL_SECRETS?.split(","),
      },
    },
    smtp: env.SMTP_HOST
      ? {
          host: env.SMTP_HOST,
          port: env.SMTP_PORT,
          tls: env.SMTP_TLS,
          from: env.SMTP_FROM,
          username: env.SMTP_USERNAME,
          password: env.SMTP_PASSWORD,
        }
      : undefined,
  };
}
