import { messageOf } from "../core/errors.js";
import { ANNOTATIONS, MANAGER } from "../core/names.js";
import { Client } from "../kube/client.js";
import { Connection } from "../kube/connection.js";
import { Election } from "../kube/leader.js";
import { inClusterAccess } from "../kube/login/in-cluster.js";
import { log, runUntil } from "../pod/process.js";
import { openArchive, startControlLoop, type ControlLoop } from "./control-loop.js";
import { serveHttp } from "./http.js";
import { Metrics } from "./metrics.js";
import { readSettings } from "./settings.js";

export function runOperator(stopping: AbortSignal): void {
  runUntil(stopping, operate);
}

async function operate(stopping: AbortSignal): Promise<void> {
  const settings = readSettings(process.env);
  log.level = settings.logLevel;
  const connection = new Connection(inClusterAccess(process.env));
  const election = new Election(new Client(connection, MANAGER), {
    namespace: settings.namespace,
    name: settings.instance,
    identity: settings.podName,
    annotations: { [ANNOTATIONS.tzdata]: process.versions.tz ?? "" },
    onTrouble: (error) => log.warn({ error: messageOf(error) }, "Leader election failed, and will be tried again"),
  });
  const metrics = new Metrics(settings.perJobMetrics, () => election.leading);
  let loop: ControlLoop | undefined;
  serveHttp(metrics.registry, { "/healthz": () => !loop?.isStuck(), "/readyz": () => election.connected }, log);
  const archive = await openArchive(settings);

  log.info("Waiting to lead");
  await election.acquire(stopping);
  if (!stopping.aborted) {
    log.info("Leading");
    const assertLeading = (): void => {
      if (!election.leading) throw new Error("This replica no longer leads");
    };
    const finished = new AbortController();
    const holding = election.hold(finished.signal).then(() => {
      // Starting afresh is the one sure way to act on nothing that we knew as the leader.
      if (!finished.signal.aborted) throw new Error("Lost the leader's Lease");
    });
    loop = startControlLoop({ connection, archive, settings, log, metrics, assertLeading }, stopping);
    await Promise.race([holding, loop.finished]);
    finished.abort();
    await holding;
  }
  await election.release();
}
