import { once } from "node:events";
import type { Logger } from "pino";
import { messageOf } from "../core/errors.js";
import { MANAGER } from "../core/names.js";
import { Client } from "../kube/client.js";
import type { Connection } from "../kube/connection.js";
import { WorkQueue } from "../kube/queue.js";
import { openChannel } from "../notify/channel.js";
import { unavailable } from "../notify/delivery.js";
import { Mailer } from "../notify/smtp.js";
import { Caches } from "./caches.js";
import { Courier } from "./courier.js";
import { EventRecorder } from "./events.js";
import { beat } from "./heartbeat.js";
import { Reconciler } from "./reconciler.js";
import type { Settings } from "./settings.js";
import { Writer } from "./writer.js";

export interface LoopOptions {
  connection: Connection;
  settings: Settings;
  log: Logger;
  assertLeading: () => void;
}

const WORKERS = 16;
/** How long a mail that is under way may delay a shutdown. */
const LAST_MAIL_MS = 12_000;

const NO_SMTP = unavailable("No SMTP server is set: set smtp.host in the chart.");

/** The leader's work. When the signal aborts, it finishes what it has begun and returns. */
export async function runControlLoop(options: LoopOptions, signal: AbortSignal): Promise<void> {
  const { connection, settings, log, assertLeading } = options;
  const client = new Client(connection, MANAGER, assertLeading);
  const caches = new Caches(settings);
  const events = new EventRecorder(client, log);
  const mailer = settings.smtp && new Mailer(settings.smtp);
  const queue = new WorkQueue({
    concurrency: WORKERS,
    retry: { firstMs: 250, longestMs: 30_000 },
    work: (key): Promise<number | undefined> => reconciler.reconcile(key),
    onError: (key, error) => log.error({ scheduledJob: key, error: messageOf(error) }, "Reconciling failed"),
  });
  const wake = (key: string): void => queue.add(key);
  const courier = new Courier({
    client,
    caches,
    log,
    assertLeading,
    mail: mailer ?? NO_SMTP,
    channels: new Map(Object.entries(settings.channels).map(([name, channel]) => [name, openChannel(name, channel)])),
    onReceipt: wake,
  });
  const writer = new Writer(client, caches, events);
  const reconciler = new Reconciler({ client, caches, writer, courier, wake, installation: settings.installation });

  caches.onChange(wake);
  await caches.fill(client, log, signal);
  if (signal.aborted) return;
  log.info({ scheduledJobs: caches.scheduledJobs.all().length }, "Watching");
  queue.start();
  void beat(settings, log, signal);

  await once(signal, "abort");
  setTimeout(() => mailer?.close(), LAST_MAIL_MS);
  await courier.stop();
  await queue.stop();
  // What has been sent must be in the status before we go, or the next leader sends it again.
  await Promise.allSettled(courier.unsettled.map((key) => reconciler.reconcile(key)));
  await events.flush();
}
