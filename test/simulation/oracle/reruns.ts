// Promises 1 and 2, for reruns: each that is accepted runs once, with its occurrence's own time, and has one verdict.
import type { Entry, Json } from "../journal.js";
import { timeOfDay } from "../time.js";
import { mayBeRefusedInChain } from "./chains.js";
import type { Facts, Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { bypassedTheGate } from "./limits.js";
import { covers, spanOf } from "./verdict-log.js";

const WAITING_LIMIT = 10;

export function* rerunsHold(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    const reruns = [...job.shownRuns.values()].filter(({ trigger, origin }) => trigger === "Rerun" && !origin);
    for (const request of facts.journal.all("rerun").filter((rerun) => rerun.job === job.name)) {
      const index = reruns.findIndex(({ jobName }) => job.firstShownAt.get(jobName) === request.takenAt);
      if (index >= 0) yield* runsOnce(reruns.splice(index, 1)[0], request, job);
      else if (!mayBeRefused(request, job) && !mayBeRefusedInChain(request, job, facts))
        yield { kind: "1: a rerun was ignored", detail: `${job.name}, asked at ${timeOfDay(request.time)}` };
    }
    for (const { jobName } of reruns) yield { kind: "2: a rerun that nobody asked for", detail: jobName };
  }
}

function* runsOnce({ jobName, scheduledTime }: Json, request: Entry<"rerun">, job: JobRecord): Generator<Violation> {
  const time = Date.parse(scheduledTime);
  const hadFailed = job.verdicts.given.some(
    ({ run, time: at }) => at <= request.takenAt && ["Failed", "Missed"].includes(run.verdict) && covers(run, time),
  );
  const kubeJobs = job.kubeJobs.filter(({ name }) => name === jobName);
  if (kubeJobs.some(bypassedTheGate)) return;
  const isToldItsTime = kubeJobs.every(({ containers }) => containers.every(({ occurrence }) => occurrence === time));
  if (!isToldItsTime || (request.subject ? request.subject !== scheduledTime : !hadFailed))
    yield { kind: "2: a rerun of another time", detail: `${jobName} at ${scheduledTime}` };

  const verdicts = job.verdicts.entries.filter((run) => run.jobName === jobName);
  if (verdicts.length !== 1 || ["Skipped", "Missed"].includes(verdicts[0].verdict))
    yield { kind: "1: a rerun and its verdicts differ", detail: `${jobName}: [${verdicts.map((run) => run.verdict)}]` };
}

/** There is nothing to rerun, that time has a run under way, or too many wait. */
function mayBeRefused({ subject, takenAt }: Entry<"rerun">, job: JobRecord): boolean {
  if (takenAt === Infinity) return false;
  const [before, after] = job.statusesAround(takenAt);
  const open = [...before.active, ...after.active];
  if (after.active.length >= WAITING_LIMIT) return true;
  if (subject) {
    const isKnown = after.runs.some((run) => covers(run, Date.parse(subject)));
    return !isKnown || open.some(({ scheduledTime }) => scheduledTime === subject);
  }
  // Without a time it is the latest failure, unless a later run of that time has made it good.
  const isOnlyRunOfItsTime = (run: Json) =>
    !job.verdicts.entries.some((other) => other.jobName !== run.jobName && covers(other, spanOf(run).to));
  const isFailed = (run: Json) => run.verdict === "Failed" || run.verdict === "Missed";
  const isRepeated = ({ scheduledTime }: Json) =>
    job.verdicts.given.some(({ run }) => isFailed(run) && covers(run, Date.parse(scheduledTime)));
  return !before.runs.some((run) => isFailed(run) && isOnlyRunOfItsTime(run)) || open.some(isRepeated);
}
