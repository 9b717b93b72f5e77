import { z } from "zod";
import { withoutEmpty } from "../core/environment.js";

export interface Settings {
  logLevel: string;
  /** The only namespaces in which the server has rights. Empty means all. */
  watchNamespaces: string[];
  archive?: { clusterName: string; secretFolder: string };
  dashboard?: DashboardSettings;
}

export interface DashboardSettings extends z.infer<typeof dashboardSchema> {
  /** The release's. */
  namespace: string;
  clusterName?: string;
  /** Holds the file `clientSecret`. */
  secretFolder: string;
}

export type OidcSettings = DashboardSettings["oidc"];

const filled = z.string().min(1);

const dashboardSchema = z.object({
  url: z.url({ protocol: /^https?$/ }).transform((url) => new URL(url).origin),
  actions: z.boolean(),
  oidc: z.object({
    issuer: z.url({ protocol: /^https$/ }),
    clientId: filled,
    usernameClaim: filled,
    usernamePrefix: filled,
    groupsClaim: filled,
    groupsPrefix: filled,
    scopes: z.array(filled),
  }),
});

const commonVariables = z.object({
  CRONWARD_WATCH_NAMESPACES: z.string().optional(),
  LOG_LEVEL: z.string().default("info"),
});

const archiveVariables = z.object({ ARCHIVE_SECRET_DIR: z.string(), CRONWARD_CLUSTER_NAME: z.string() });

const dashboardVariables = z.object({
  DASHBOARD: z.preprocess((text: string): unknown => JSON.parse(text), dashboardSchema),
  OIDC_SECRET_DIR: z.string(),
  POD_NAMESPACE: z.string(),
  CRONWARD_CLUSTER_NAME: z.string().optional(),
});

/** Reads what the chart puts in the environment. */
export function readSettings(environment: NodeJS.ProcessEnv): Settings {
  const env = withoutEmpty(environment);
  const complaint = (cause: string): Error => new Error(`The environment is not as the chart sets it:\n${cause}`);
  function read<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    const { data, error } = schema.safeParse(env);
    if (error) throw complaint(z.prettifyError(error));
    return data;
  }

  const common = read(commonVariables);
  const archive = env.ARCHIVE_SECRET_DIR ? read(archiveVariables) : undefined;
  const dashboard = env.DASHBOARD ? read(dashboardVariables) : undefined;
  if (!archive && !dashboard) throw complaint("It has neither ARCHIVE_SECRET_DIR nor DASHBOARD.");
  return {
    logLevel: common.LOG_LEVEL,
    watchNamespaces: common.CRONWARD_WATCH_NAMESPACES?.split(",") ?? [],
    archive: archive && { clusterName: archive.CRONWARD_CLUSTER_NAME, secretFolder: archive.ARCHIVE_SECRET_DIR },
    dashboard: dashboard && {
      ...dashboard.DASHBOARD,
      namespace: dashboard.POD_NAMESPACE,
      clusterName: dashboard.CRONWARD_CLUSTER_NAME,
      secretFolder: dashboard.OIDC_SECRET_DIR,
    },
  };
}
