// A stop ends the run that it is for, and no other. A replaced run ends in the same way.
// That nobody is told of a stop is part of promise 4.
import type { Entry, Json } from "../journal.js";
import { SECOND, timeOfDay } from "../time.js";
import { ownerOf } from "../world/objects.js";
import type { Facts, KubeJob, Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { bypassedTheGate, startedAsItWasStopped } from "./limits.js";
import { isFailure } from "./verdict-log.js";
import { REACTION_MS } from "./weather.js";

/** A stubborn container's grace period, the wait for a pod that was removed, and a little more. */
const STOPPING_MS = 50 * SECOND;

export function* stopsHold(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    const stops = facts.journal.all("stop").filter((stop) => stop.job === job.name);
    for (const stop of stops) yield* isHeeded(stop, job, facts);
    for (const [name, since] of job.stoppedAt) {
      const index = stops.findIndex(({ subject = name, takenAt }) => subject === name && takenAt === since);
      if (index < 0) yield { kind: "stop: a run was stopped unasked", detail: name };
      else stops.splice(index, 1);
      yield* endsInGoodOrder(name, since, job, facts);
    }
    for (const [name, since] of job.replacedAt) yield* endsInGoodOrder(name, since, job, facts);
    yield* leavesTheStreak(job);
  }
  for (const { actor, action, object } of facts.journal.all("change")) {
    const kubeJob = actor === "operator" && action === "update pods" && facts.kubeJobs.get(ownerOf(object).uid);
    if (kubeJob && kubeJob.job.cutShortAt(kubeJob.name) === Infinity)
      yield { kind: "stop: a pod was ended unasked", detail: object.metadata.name };
  }
}

/** A plain value is for the job's only run. Among several, the operator need not guess. */
function* isHeeded({ time, subject, takenAt }: Entry<"stop">, job: JobRecord, facts: Facts): Generator<Violation> {
  const detail = `${job.name}, asked at ${timeOfDay(time)}`;
  if (takenAt === Infinity || (takenAt > time + REACTION_MS && facts.wasCalm(time, time + REACTION_MS)))
    return yield { kind: "stop: a request was not taken", detail };
  const [before, after] = job.statusesAround(takenAt).map(({ active }) => active.map(({ jobName }) => jobName));
  const unended = job.kubeJobs.filter(({ createdAt, endedAt }) => createdAt <= takenAt && takenAt < endedAt);
  const open = new Set([...before, ...after, ...unended.map(({ name }) => name)]);
  const meant = subject ?? (open.size === 1 ? before[0] : undefined);
  const hasEnded = job.kubeJobs.some(({ name, endedAt }) => name === meant && endedAt <= takenAt);
  if (after.includes(meant) && !hasEnded && job.cutShortAt(meant) === Infinity)
    yield { kind: "stop: a request was ignored", detail };
}

function* endsInGoodOrder(name: string, since: number, job: JobRecord, facts: Facts): Generator<Violation> {
  const verdictAt = job.verdicts.given.find(({ run, time }) => run.jobName === name && time >= since)?.time ?? Infinity;
  const kubeJob = job.kubeJobs.findLast((other) => other.name === name && other.createdAt <= since);
  if (kubeJob && bypassedTheGate(kubeJob)) return;
  if (verdictAt > since + STOPPING_MS && facts.wasCalm(since, since + STOPPING_MS))
    yield { kind: "stop: a run went on", detail: name };

  // What keeps the operator from stopping a run delays the stop, but nothing starts once the verdict is given.
  const lastStart = Math.min(verdictAt, facts.wasCalm(since, since + REACTION_MS) ? since + REACTION_MS : Infinity);
  if (kubeJob?.containers.some(({ from }) => from > lastStart))
    yield { kind: "stop: a stopped run got a further attempt", detail: name };
  if (kubeJob && lostItsLog(kubeJob, since, verdictAt, facts))
    yield { kind: "stop: a stopped run lost its log", detail: name };
}

/** A pod that had been given up before is removed for that reason, and so is a Job that someone else has suspended. */
function lostItsLog({ name, containers }: KubeJob, since: number, verdictAt: number, facts: Facts): boolean {
  const pods = containers
    .filter((container) => !startedAsItWasStopped(container, since, facts))
    .map(({ podName }) => podName);
  const changes = facts.journal.all("change").filter(({ time }) => time <= verdictAt);
  const isItsJob = ({ resource, object }: Json) => resource === "jobs" && object.metadata.name === name;
  const wasGivenUp = changes.some(
    (change) => isItsJob(change) && change.time < since && change.object.spec.activeDeadlineSeconds === 1,
  );
  const isRemoval = (change: Entry<"change">) =>
    change.actor === "job-controller"
      ? change.action === "delete pods" && !change.isGone && pods.includes(change.object.metadata.name)
      : change.actor === "operator" && change.isGone && isItsJob(change) && !change.object.spec.suspend;
  return pods.length > 0 && !wasGivenUp && changes.some(isRemoval);
}

function* leavesTheStreak(job: JobRecord): Generator<Violation> {
  for (const { time, run } of job.verdicts.given.filter(({ run }) => run.reason === "Stopped")) {
    const counts = (other: Json) => other.verdict === "Succeeded" || isFailure(other);
    const isAlone = !job.verdicts.given.some((other) => other.time === time && counts(other.run));
    const [before, after] = job.statusesAround(time);
    if (
      after.lastFailure?.reason === "Stopped" ||
      (isAlone && before.consecutiveFailures !== after.consecutiveFailures)
    )
      yield { kind: "stop: a stopped run changed the streak", detail: run.jobName };
  }
}
