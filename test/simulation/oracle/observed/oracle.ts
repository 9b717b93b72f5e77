// Judges the jobs that only observe a plain CronJob, from their creation to the end.
import type { Journal, Json } from "../../journal.js";
import { SECOND, timeOfDay, wholeSecond } from "../../time.js";
import { fallsSilent } from "../comes-to-rest.js";
import type { Violation } from "../facts.js";
import { toldOf } from "../mail-arrives.js";
import { covers } from "../verdict-log.js";
import { ObservedFacts, type PlainJob } from "./facts.js";
import { oneVerdictForEachJob } from "./job-verdicts.js";
import { oneVerdictForEachTick } from "./tick-verdicts.js";

const CHECKS = [onlyReads, oneVerdictForEachJob, oneVerdictForEachTick, takesNothingBack, mailArrives, comesToRest];

export function judgeObserved(journal: Journal): Violation[] {
  const changes = journal.all("change").filter(({ resource }) => resource === "scheduledjobs");
  const onlyObserves = (uid: string) =>
    changes.every(({ object, isGone }) => object.metadata.uid !== uid || (object.spec.observe && !isGone));
  const jobs = changes
    .filter(({ previous, object }) => !previous && onlyObserves(object.metadata.uid))
    .map((creation) => new ObservedFacts(journal, creation));
  return [...jobs.flatMap((facts) => CHECKS.flatMap((check) => [...check(facts)])), ...fallsSilent(journal)];
}

/** A request counts even if it was refused, or changed nothing. */
function* onlyReads({ journal, record }: ObservedFacts): Generator<Violation> {
  const theirs = new RegExp(`/(cronjobs|jobs|pods)/${record.name}(-|/|$)`);
  const requests = journal.all("request").filter(({ method, path }) => method !== "GET" && theirs.test(path));
  const creations = journal
    .all("change")
    .filter(
      ({ actor, action, object }) =>
        actor === "operator" && theirs.test(`/${action.replace("create ", "")}/${object.metadata.name}`),
    );
  for (const { time } of [...requests, ...creations])
    yield { kind: "observed: the operator wrote to it", detail: `${record.name} at ${timeOfDay(time)}` };
}

/** But for a tick's Job that the watch brought late, or that an edit of the CronJob has started after all. */
function* takesNothingBack(facts: ObservedFacts): Generator<Violation> {
  const isUnforeseen = ({ tick, createdAt, goneAt }: PlainJob, now: number) =>
    // Even a healthy watch is a moment behind.
    goneAt - createdAt < SECOND ||
    facts.wasTroubled(createdAt, now, ({ target }) => target === "jobs") ||
    facts.edits.some(({ time }) => tick <= time && time <= createdAt);
  for (const { run, time } of facts.record.verdicts.retracted) {
    if (!run.jobName && facts.jobs.some((job) => covers(run, job.tick) && isUnforeseen(job, time))) continue;
    yield { kind: "observed: a verdict was taken back", detail: JSON.stringify(run) };
  }
}

/** Nobody is told of a Job from before the watch. Within the second in which it began, either will do. */
function* mailArrives(facts: ObservedFacts): Generator<Violation> {
  const { record, jobs, journal } = facts;
  const mailed = journal.all("mail").map(({ notification }) => notification.run);
  const isEarlier = ({ jobName, scheduledTime, endTime }: Json): boolean => {
    const job = jobs.find(({ name, tick }) => name === jobName && (!tick || tick === Date.parse(scheduledTime)));
    const wasMailed = mailed.some(
      (run) => run.jobName === jobName && run.scheduledTime === scheduledTime && run.endTime === endTime,
    );
    const createdAt = wholeSecond(job?.createdAt);
    return createdAt === wholeSecond(record.createdAt) ? !wasMailed : createdAt < record.createdAt;
  };
  yield* toldOf(
    record.verdicts.given.filter(({ run }) => !isEarlier(run)),
    record,
    facts,
  );
}

function* comesToRest({ record, periods }: ObservedFacts): Generator<Violation> {
  const { active = [], conditions = [] } = record.statuses.at(-1)?.status ?? {};
  const ready = conditions.find(({ type }) => type === "Ready");
  if (ready?.reason !== (periods.at(-1).cronJob ? "Observed" : "CronJobMissing"))
    yield { kind: "rest: Ready is wrong", detail: JSON.stringify(ready) };
  for (const run of active) yield { kind: "rest: a run stays active", detail: JSON.stringify(run) };
}
