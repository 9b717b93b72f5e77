// Which of a job's occurrences wait once others have joined them, and the verdicts of the rest.
import { Series } from "../../core/calendar/series.js";
import type { CatchUp } from "../../core/job-options.js";
import { unlessEmpty } from "../../core/json.js";
import { CATCH_UP_LIMIT, catchUpRule, mayCatchUp } from "../../core/policy/catch-up.js";
import { replaced, type Outcome } from "../../core/policy/outcomes.js";
import { poolFull } from "../../core/policy/pool.js";
import { formatTime } from "../../core/time.js";
import type { LocalJob } from "./job.js";
import type { Details, JobOutline, JobRecord } from "./state.js";
import { stretchOf, type Stretch } from "./verdicts.js";

/** Consecutive occurrences that have not started, and their fate if they cannot start in the ordinary way. */
export interface Candidates {
  times: Series;
  /** How many of the times are meant, from the oldest on. */
  count: number;
  obstacle?: Outcome;
  /** Whatever the obstacle, they are not caught up. */
  isFinal?: boolean;
  /** Only for a single one. */
  details?: Details;
}

type Queue = Pick<JobRecord, "waiting" | "details">;

export function candidateOf(details: Details, obstacle?: Outcome): Candidates {
  return { times: Series.of([details.scheduledTime]), count: 1, obstacle, details };
}

export function detailsOf({ details }: Queue, time: number): Details {
  return details?.find(({ scheduledTime }) => scheduledTime === time) ?? { scheduledTime: time };
}

/** Most occurrences have nothing to store but their time. */
export function queueOf(occurrences: Details[]): Queue {
  const inOrder = occurrences.toSorted((a, b) => a.scheduledTime - b.scheduledTime);
  const details = inOrder.filter((each) => Object.values(each).filter((value) => value !== undefined).length > 1);
  return {
    waiting: inOrder.map(({ scheduledTime }) => scheduledTime),
    details: unlessEmpty(details),
  };
}

/** Steps that are caught up take turns, also if their job would catch up nothing by itself. */
export function catchUpOf({ options }: JobOutline, hasCaughtUpSteps: boolean): CatchUp {
  return options.catchUp === "None" && hasCaughtUpSteps ? "All" : options.catchUp;
}

/**
 * @param arrivals Oldest first.
 * @param setback What has befallen those that were waiting.
 */
export function lineUp(
  job: LocalJob,
  before: Queue,
  arrivals: Candidates[],
  setback?: Outcome,
): Queue & { passed: Stretch[] } {
  const earlier = before.waiting.map((time) => detailsOf(before, time));
  const inLineSince = earlier.find((each) => each.inLineSince !== undefined)?.inLineSince;
  const hasCaughtUpSteps = [...earlier, ...arrivals.map(({ details }) => details)].some((each) => each?.isCatchUp);
  const policy = catchUpOf(job, hasCaughtUpSteps);

  const next = arrivals
    .find(({ count, obstacle, isFinal }) => count > 0 && !isFinal && (!obstacle || mayCatchUp(obstacle)))
    ?.times.at(0);
  const staying = earlier.map((details) => {
    const overtaken = policy === "None" && next !== undefined ? fateOfOvertaken(job, details, next) : undefined;
    return candidateOf(details, setback ?? overtaken);
  });

  const waiting: Details[] = [];
  const passed: Stretch[] = [];
  for (const { times, count, obstacle, isFinal, details } of [...staying, ...arrivals]) {
    if (count === 0) continue;
    // What a pause holds back is caught up only by the job's own policy.
    const ownPolicy = obstacle?.verdict === "Skipped" ? job.options.catchUp : policy;
    const { runs, rest } = ruleFor(isFinal ? "None" : ownPolicy, obstacle);
    const left = Math.max(0, count - runs);
    if (left > 0) passed.push(oldestOf(times, left, rest, details));
    for (const scheduledTime of times.slice(left, count)) {
      const objection = job.agenda.objectionTo(scheduledTime);
      if (objection) {
        passed.push(stretchOf({ ...details, scheduledTime }, objection));
        continue;
      }
      waiting.push({ ...details, scheduledTime });
      const crowdedOut = waiting.splice(0, Math.max(0, waiting.length - runs));
      passed.push(...crowdedOut.map((each) => stretchOf(each, rest)));
    }
  }
  // The newer one keeps the place of the one that it follows.
  return { ...queueOf(waiting.map((each, index) => (index === 0 ? { ...each, inLineSince } : each))), passed };
}

/** How many runs may wait once an occurrence has joined them, and what becomes of the older ones. */
function ruleFor(policy: CatchUp, obstacle: Outcome | undefined): ReturnType<typeof catchUpRule> {
  if (obstacle) return catchUpRule(mayCatchUp(obstacle) ? policy : "None", obstacle);
  // One that is on time waits for a worker, whatever the policy.
  return catchUpRule(policy === "None" ? "Latest" : policy);
}

/** Without catch-up, an occurrence that still waits makes way for the next. */
function fateOfOvertaken({ options }: LocalJob, details: Details, next: number): Outcome | undefined {
  if (next < details.scheduledTime) return undefined;
  if (options.pool && details.inLineSince !== undefined) return poolFull(options.pool.name);
  return details.isReplacing ? replaced(formatTime(next)) : undefined;
}

function oldestOf(times: Series, count: number, fate: Outcome, details?: Details): Stretch {
  const newest = times.slice(Math.max(0, count - CATCH_UP_LIMIT - 1), count);
  return { first: times.at(0), newest, count, fate, movedFrom: details?.movedFrom };
}
