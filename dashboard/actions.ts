// Carries out an action that the page has posted.
import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { scheduledJobPaths } from "../client/paths.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { hasCode, ignoring } from "../kube/api-error.js";
import { keyOf } from "../kube/resources.js";
import { Refusal } from "../net/refusal.js";
import { actionSchema, type Action, type ActionResult } from "./action.js";
import { deedFor, type Deed } from "./deeds.js";
import type { Feed } from "./feed.js";
import { jobInSight } from "./sight.js";
import type { Source } from "./source.js";
import type { Viewer } from "./viewer.js";

const BODY_BYTES = 4096;
/** Each write of the job's status in between costs one. */
const WRITE_ATTEMPTS = 5;
const OPERATOR_PATIENCE_MS = 10_000;

export async function readAction(request: IncomingMessage): Promise<Action> {
  // Node reads no more than this header says.
  if (!(Number(request.headers["content-length"]) <= BODY_BYTES)) {
    throw new Refusal(413, `An action needs a Content-Length of at most ${BODY_BYTES}.`);
  }
  const body = await json(request).catch(() => {
    throw new Refusal(400, "An action must be JSON.");
  });
  const { data, error } = actionSchema.safeParse(body);
  if (error) throw new Refusal(400, `That is no action:\n${z.prettifyError(error)}`);
  return data;
}

export async function carryOut(source: Source, feed: Feed, viewer: Viewer, action: Action): Promise<ActionResult> {
  if (!source.hasActions) {
    throw new Refusal(403, "This dashboard only reads. Turn on dashboard.actions in the chart, or pass --actions.");
  }
  await jobInSight(feed, viewer, action);
  if (!(await viewer.may("patch", action.namespace, action.name))) {
    throw new Refusal(403, `You may not patch the ScheduledJob ${keyOf(action)}. Ask an administrator for that right.`);
  }
  const { message, jobName, isShownBy } = await write(source, feed, action, await viewer.author());
  const deadline = Date.now() + OPERATOR_PATIENCE_MS;
  while (Date.now() < deadline) {
    const job = feed.watch.jobs.get(keyOf(action));
    if (job && isShownBy(job)) return { message, jobName };
    await feed.news();
  }
  return { message: "The request is stored, but the operator has not taken it yet. It will when it runs." };
}

async function write({ client }: Source, feed: Feed, action: Action, author: string | undefined): Promise<Deed> {
  const path = scheduledJobPaths(action.namespace, action.name);
  for (let attempt = 0; attempt < WRITE_ATTEMPTS; attempt++) {
    const job = await client.find<ScheduledJob>(path);
    if (job?.metadata.uid !== action.uid) {
      throw new Refusal(409, `${action.name} was deleted meanwhile, so nothing was done. Reload the page.`);
    }
    const deed = deedFor(action, {
      job,
      neighbours: feed.watch.jobsIn(action.namespace),
      author,
      now: feed.watch.now(),
    });
    if (!deed.annotations) return deed;
    const metadata = { annotations: deed.annotations, resourceVersion: job.metadata.resourceVersion };
    if (await client.patch(path, { metadata }).catch(ignoring(409)).catch(passOnRefusal)) return deed;
  }
  throw new Refusal(409, `${action.name} kept changing, so nothing was done. Try again.`);
}

/** An admission policy or webhook words its refusal for the user. */
function passOnRefusal(error: unknown): never {
  throw hasCode(error, 400, 403, 422) ? new Refusal(403, `The cluster has refused that: ${error.message}`) : error;
}
