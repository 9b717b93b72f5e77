// The rows of the overview: their order, and which of them the filters let through.
import { withTimesIn } from "../../core/times-in-text.js";
import type { JobSummary } from "../views.js";
import { diagnosisOf, HEALTHS, healthsIn, isTrouble, type Diagnosis, type Health } from "./health.js";
import { keyOf } from "./live.js";
import type { Place } from "./location.js";
import { durationText, zoneShown } from "./marks.js";
import { LOCAL, showTime, withLocalEnd } from "./times.js";

export interface Entry {
  key: string;
  job: JobSummary;
  diagnosis: Diagnosis;
  /** What the row tells beside its findings. */
  notes: string[];
  /** The values of the filter State that let it through. */
  states: (Health | "trouble")[];
  /** Worked out at the first search. */
  text?: string;
}

export interface Selection {
  found: Entry[];
  /** What each choice would find, with the other filters as they are. "" stands for all. */
  byNamespace: Map<string, number>;
  byState: Map<string, number>;
}

const RANKS = new Map(Object.keys(HEALTHS).map((health, rank) => [health, rank]));

/** Orders jobs as of one time. It does the work for a job once, however many updates come for the others. */
export function troubleFirst(now: number): (jobs: Iterable<JobSummary>) => Entry[] {
  const known = new WeakMap<JobSummary, Entry>();
  function entryFor(job: JobSummary): Entry {
    const entry = known.get(job) ?? entryOf(job, now);
    known.set(job, entry);
    return entry;
  }
  const rankOf = ({ diagnosis }: Entry): number => RANKS.get(diagnosis.health) ?? 0;
  return (jobs) => Array.from(jobs, entryFor).sort((a, b) => rankOf(a) - rankOf(b) || (a.key < b.key ? -1 : 1));
}

function entryOf(job: JobSummary, now: number): Entry {
  const diagnosis = diagnosisOf(job, now);
  const waits = (job.waits ?? []).flatMap((wait) => withTimesIn(LOCAL, wait) ?? []);
  return {
    key: keyOf(job),
    job,
    diagnosis,
    notes: job.silenced ? [...waits, withLocalEnd(job.silenced)] : waits,
    states: isTrouble(diagnosis.health) ? ["trouble", ...healthsIn(diagnosis)] : healthsIn(diagnosis),
  };
}

export function select(entries: Entry[], { q = "", namespace, state }: Place): Selection {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const { found, byNamespace, byState }: Selection = { found: [], byNamespace: new Map(), byState: new Map() };
  const count = (counts: Map<string, number>, choices: string[]): void => {
    for (const choice of ["", ...choices]) counts.set(choice, (counts.get(choice) ?? 0) + 1);
  };
  for (const entry of entries) {
    if (!words.every((word) => (entry.text ??= textOf(entry)).includes(word))) continue;
    const isInNamespace = !namespace || namespace === entry.job.namespace;
    const isInState = !state || entry.states.some((held) => held === state);
    if (isInState) count(byNamespace, [entry.job.namespace]);
    if (isInNamespace) count(byState, entry.states);
    if (isInState && isInNamespace) found.push(entry);
  }
  return { found, byNamespace, byState };
}

export function tagsOf({ isObserved, isRunning, waits, silenced }: JobSummary): string[] {
  const tags = { observed: isObserved, running: isRunning, waiting: waits, silenced };
  return Object.entries(tags).flatMap(([tag, holds]) => (holds ? tag : []));
}

/** All that the row shows, but for how far off its times are. */
function textOf({ key, job, diagnosis, notes }: Entry): string {
  const findings = [diagnosis, ...diagnosis.further];
  return [
    key,
    ...findings.flatMap(({ health, cause, time }) => [HEALTHS[health].label, cause, time && showTime(time)]),
    ...tagsOf(job),
    ...notes,
    job.inWords,
    job.schedule,
    zoneShown(job),
    ...new Set(job.verdicts),
    durationText(job.lastDurationMs),
    job.nextRunTime && showTime(job.nextRunTime),
  ]
    .join(" ")
    .toLowerCase();
}
