// A silence holds for as long as it was asked to, and one alert at its end says if the job still fails.
// Which verdicts are mailed, by what the status says of the silence, is promise 4.
import { timeOfDay } from "../time.js";
import { IN_FLIGHT_MS, type Facts, type Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { isFailure, isRepeat } from "./verdict-log.js";
import { REACTION_MS } from "./weather.js";

export function* silencesHold(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) {
    yield* isShownTruly(job, facts);
    yield* endsWithOneAlert(job, facts);
    for (const { notice, owedAt } of facts.warningsOf(job)) {
      if (job.statusesAround(owedAt)[1].silenced)
        yield { kind: "silence: a warning was mailed", detail: `${job.name}: ${notice} at ${timeOfDay(owedAt)}` };
    }
  }
}

function* isShownTruly(job: JobRecord, facts: Facts): Generator<Violation> {
  const spans = facts.silencedSpans(job);
  for (const { time, status } of job.statuses) {
    const isWrong = status.silenced
      ? !spans.some(({ from, to }) => from <= time && time <= to + IN_FLIGHT_MS)
      : spans.some(({ from, to }) => from < time && time < to);
    if (isWrong) yield { kind: "silence: the status is wrong about it", detail: `${job.name} at ${timeOfDay(time)}` };
  }
  for (const { to } of spans) {
    const soon = to + REACTION_MS;
    const isOver = !spans.some((span) => span.from <= soon && span.to > to);
    if (isOver && facts.wasCalm(to, soon) && job.statusesDuring(soon).some(({ silenced }) => silenced))
      yield { kind: "silence: it outlasted its end", detail: `${job.name} at ${timeOfDay(to)}` };
  }
}

/** A failure that is recorded just then is that alert. A rerun's or a backfill's is so only if it is the newest. */
function* endsWithOneAlert(job: JobRecord, facts: Facts): Generator<Violation> {
  const ends = job.statuses.filter(({ status }, index) => !status.silenced && job.statuses[index - 1]?.status.silenced);
  let alerts = facts.warningsOf(job).filter(({ notice }) => notice === "StillFailing");
  for (const { time, status } of ends) {
    const failures = job.verdicts.given.filter((given) => given.time === time && isFailure(given.run));
    // The alert tells of `lastFailure`, so there is none once admission has pruned that.
    const isFailing = status.consecutiveFailures > 0;
    const least = isFailing && status.lastFailure && failures.length === 0 ? 1 : 0;
    const most = isFailing && failures.every(({ run }) => isRepeat(run)) ? 1 : 0;
    const count = alerts.filter(({ owedAt }) => owedAt === time).length;
    alerts = alerts.filter(({ owedAt }) => owedAt !== time);
    const detail = `${job.name} at ${timeOfDay(time)}`;
    if (count < least) yield { kind: "silence: no alert says that the job still fails", detail };
    if (count > most) yield { kind: "silence: an alert too many at its end", detail };
  }
  for (const { owedAt } of alerts)
    yield { kind: "silence: StillFailing, though none ended", detail: `${job.name} at ${timeOfDay(owedAt)}` };
}
