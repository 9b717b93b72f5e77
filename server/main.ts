import { once } from "node:events";
import type { Server } from "node:http";
import { ArchiveReader } from "../archive/reader.js";
import { SERVER } from "../core/archive/reading.js";
import { Client } from "../kube/client.js";
import { Connection } from "../kube/connection.js";
import { inClusterAccess } from "../kube/login/in-cluster.js";
import { fail, log, runUntil } from "../pod/process.js";
import { GuardedArchive } from "./archive/guarded.js";
import { serve } from "./archive/http.js";
import { routesOf } from "./archive/routes.js";
import { SharedDashboard } from "./dashboard/shared.js";
import { readSettings } from "./settings.js";

/** Two, so that an Ingress never exposes the archive's routes, and the API server's proxy never reaches the dashboard. */
const PORTS = { http: 8080, dashboard: 8081 };

export function runServer(stopping: AbortSignal): void {
  runUntil(stopping, serveUntil);
}

async function serveUntil(stopping: AbortSignal): Promise<void> {
  const { logLevel, watchNamespaces, ...features } = readSettings(process.env);
  log.level = logLevel;
  const client = new Client(new Connection(inClusterAccess(process.env)), SERVER.name);
  const reader = features.archive && new ArchiveReader(features.archive);
  const archive = reader && new GuardedArchive({ client, reader, watchNamespaces, log });
  const dashboard =
    features.dashboard && new SharedDashboard(features.dashboard, { client, archive, watchNamespaces, log });
  const server = serve(routesOf(client, archive), log);
  if (dashboard) {
    dashboard.run().catch(fail);
    listen(dashboard.server, PORTS.dashboard);
  }
  listen(server, PORTS.http);

  await once(stopping, "abort");
  await Promise.all([once(server.close(), "close"), dashboard?.close()]);
  await reader?.close();
}

function listen(server: Server, port: number): void {
  server.on("error", fail).listen(port, () => log.info({ port }, "Listening"));
}
