// The operator comes to rest: it leaves nothing behind, is silent when all is calm, and backs off when it is hindered.
import type { Journal } from "../journal.js";
import { MINUTE, SECOND, timeOfDay } from "../time.js";
import { ownerOf } from "../world/objects.js";
import type { Facts, Violation } from "./facts.js";
import { isBrokenAt } from "./waves.js";
import { obstaclesIn } from "./obstacles.js";

/** A history ends with more calm than this. */
const CALM_MS = 10 * MINUTE;
/** A backoff from 2 s makes six. The rest is room for the news that each wake the job. */
const HINDERED_WRITES_PER_MINUTE = 30;
/** A status that is altered is still stored, and each run has to be written into it. */
const STATUS_WRITES_PER_RUN = 5;

export function* fallsSilent(journal: Journal): Generator<Violation> {
  // The controller may note a success long after it, and that news wakes the job.
  const notes = journal
    .all("change")
    .filter(({ object, previous }) => object.status?.lastSuccessfulTime !== previous?.status?.lastSuccessfulTime);
  const last = journal
    .all("request")
    .findLast(({ time }) => !notes.some((note) => note.time <= time && time < note.time + SECOND));
  if (last?.time > journal.now - CALM_MS) {
    yield {
      kind: "rest: requests go on when all is calm",
      detail: `${last.method} ${last.path} at ${timeOfDay(last.time)}`,
    };
  }
}

export function* comesToRest(facts: Facts): Generator<Violation> {
  const { journal } = facts;
  yield* fallsSilent(journal);

  for (const job of facts.jobs.values()) {
    const { active = [], conditions = [] } = job.statuses.at(-1)?.status ?? {};
    const ready = conditions.find(({ type }) => type === "Ready");
    // The wind-down mends the chains that show as broken, and a refused status may not have shown it yet.
    const isRightlyBroken = ready?.reason === "ChainBroken" && isBrokenAt(job, facts, facts.journal.now);
    if (ready?.status !== "True" && !isRightlyBroken)
      yield { kind: "rest: a job stays unready", detail: `${job.name}: ${ready?.message}` };
    for (const run of active) yield { kind: "rest: a run stays active", detail: JSON.stringify(run) };
    for (const { name, endedAt } of job.kubeJobs)
      if (endedAt === Infinity) yield { kind: "rest: a Job is left", detail: name };
  }

  const leases = journal.all("change").filter(({ resource }) => resource === "leases");
  for (const [name, { isGone, object }] of new Map(leases.map((change) => [change.object.metadata.name, change]))) {
    // That of a pool's slot stays for as long as the Job that had it last.
    const isOfSlot = name.startsWith("cronward-pool-") && facts.kubeJobs.get(ownerOf(object).uid).endedAt < Infinity;
    if (!isGone && !isOfSlot) yield { kind: "rest: a Lease is left", detail: name };
  }

  for (const { job, label, hits, refused } of obstaclesIn(facts).filter(({ isOperators }) => isOperators)) {
    const runsFrom = (time: number) => job.kubeJobs.filter(({ endedAt }) => endedAt >= time && endedAt < time + MINUTE);
    const allowedFrom = (time: number) =>
      HINDERED_WRITES_PER_MINUTE + (refused ? 0 : STATUS_WRITES_PER_RUN * runsFrom(time).length);
    const from = hits.find((time, index) => hits[index + allowedFrom(time)] < time + MINUTE);
    if (from) yield { kind: `rest: no backoff from ${label}`, detail: `${job.name}, from ${timeOfDay(from)}` };
  }
}
