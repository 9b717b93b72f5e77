// Promise 7: whatever keeps a job from running, or the operator from recording it, shows within a minute.
import type { Json } from "../journal.js";
import { MINUTE, SECOND, timeOfDay } from "../time.js";
import type { Facts, Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { bypassedTheGate, couldNotTell, wasReplacedAtOnce } from "./limits.js";
import { obstaclesIn, type Obstacle } from "./obstacles.js";

/** An obstacle that is still met after this long is no passing one. */
const STANDING_MS = 40 * SECOND;
/** A write that the operator has not tried for this long was no longer wanted, and so was in nobody's way. */
const BACKOFF_MS = 35 * SECOND;
/** These can take the place of a refused write in Ready. */
const OTHER_CAUSES = ["CalendarMissing", "ChainBroken", "GateBypassed"];

export function* reasonsShown(facts: Facts): Generator<Violation> {
  const obstacles = obstaclesIn(facts, BACKOFF_MS);
  for (const obstacle of obstacles) {
    const { job, hits, refused, label } = obstacle;
    const via = refused === "update scheduledjobs/status" ? "log" : "status";
    const from = hits.find((hit) => hit + STANDING_MS <= hits.at(-1) && !couldNotTell(facts, hit, hit + MINUTE, via));
    if (from === undefined) continue;
    const isTold = via === "log" ? isLogged(obstacle, facts, from) : isInStatus(obstacle, obstacles, from);
    if (!isTold)
      yield { kind: `7: nothing tells of ${label}`, detail: `${job.name}, a minute after ${timeOfDay(from)}` };
  }
  for (const job of facts.jobs.values()) {
    yield* unexplainedWaits(job, facts);
    yield* unreportedBypasses(job, facts);
  }
}

function isInStatus(obstacle: Obstacle, all: Obstacle[], from: number): boolean {
  const { job, words } = obstacle;
  const to = from + MINUTE;
  // Ready has room for one cause.
  const hasRival = all.some(
    (other) => other !== obstacle && other.job === job && other.hits[0] <= to && other.hits.at(-1) >= from - MINUTE,
  );
  return job.statusesDuring(from, to).some(({ conditions, active, runs }) => {
    const notReady = conditions.find(({ type, status }) => type === "Ready" && status === "False");
    if (notReady && (!words || hasRival || OTHER_CAUSES.includes(notReady.reason))) return true;
    const recent = runs.filter((run) => job.verdicts.given.some((given) => given.run === run && given.time >= from));
    return (
      words && [notReady, ...active.map((run) => run.waiting), ...recent].some((said) => said?.message?.includes(words))
    );
  });
}

function isLogged({ job, words }: Obstacle, facts: Facts, from: number): boolean {
  const { journal } = facts;
  const inTime = ({ time }: { time: number }) => time <= from + MINUTE;
  const isEvent = ({ object }: Json) =>
    object.reason === "StatusRefused" && object.involvedObject.name === job.name && object.message.includes(words);
  const eventsWereRefused = facts.wasTroubled(job.createdAt, from + MINUTE, ({ target }) => target === "create events");
  return (
    journal.all("log").some((line) => inTime(line) && line.level !== "debug" && line.text.includes(words)) &&
    journal.all("refusalCounted").some(inTime) &&
    (eventsWereRefused || journal.all("change").some((change) => inTime(change) && isEvent(change)))
  );
}

/** A run that has been listed for a minute has a container that has started, or else says what it waits for. */
function* unexplainedWaits(job: JobRecord, facts: Facts): Generator<Violation> {
  let silentSince = new Map<string, number>();
  for (const [index, { time, status }] of job.statuses.entries()) {
    const silent = status.active.filter((run) => !run.waiting?.reason || !run.waiting.message);
    // A stop is a new step, for which Kubernetes has its time again.
    const sinceOf = (name: string) => (job.cutShortAt(name) === time ? time : (silentSince.get(name) ?? time));
    silentSince = new Map(silent.map(({ jobName }) => [jobName, sinceOf(jobName)]));
    const until = job.statuses[index + 1]?.time ?? facts.journal.now;
    for (const [name, since] of silentSince) {
      const startedAt = job.kubeJobs.findLast((kubeJob) => kubeJob.name === name)?.containers[0]?.from ?? Infinity;
      const end = Math.min(until, startedAt);
      if (end - since <= MINUTE || couldNotTell(facts, end - MINUTE, end)) continue;
      return yield { kind: "7: a run waits without a reason", detail: `${name}, since ${timeOfDay(since)}` };
    }
  }
}

function* unreportedBypasses(job: JobRecord, facts: Facts): Generator<Violation> {
  for (const kubeJob of job.kubeJobs.filter(bypassedTheGate)) {
    const { name, containers, unsuspendedByStrangerAt: from, deletedByUserAt } = kubeJob;
    if (wasReplacedAtOnce(kubeJob)) continue;
    if (containers.length === 0 || (deletedByUserAt < Infinity && couldNotTell(facts, from, deletedByUserAt))) continue;
    const isInStatus = job
      .statusesDuring(from, Infinity)
      .some(
        ({ conditions, runs }) =>
          conditions.some(({ reason }) => reason === "GateBypassed") ||
          runs.some(({ jobName, message }) => jobName === name && message?.includes("Someone else started")),
      );
    const isInLog = facts.journal.all("log").some(({ time, text }) => time >= from && text.includes("GateBypassed"));
    if (!isInStatus && !isInLog) yield { kind: "7: nothing tells of a Job that went round the gate", detail: name };
  }
}
