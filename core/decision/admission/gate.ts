// Puts the runs that wait before `admit`, and carries out its answers.
import { isBeingDeleted } from "../../cronjob/jobs.js";
import { lockIdOn } from "../../cronjob/labels.js";
import type { Lease } from "../../kubernetes.js";
import { LABELS } from "../../names.js";
import type { Ledger } from "../../resource/ledger.js";
import { formatTime } from "../../time.js";
import type { Effects } from "../effects.js";
import type { Write } from "../plan.js";
import type { Blocking } from "../report/overrun.js";
import { jobOf, jobUidOf, transition, type RunState } from "../runs/run.js";
import type { Situation } from "../situation.js";
import { admit, type Applicant, type WaitingRun } from "./admit.js";
import { applicationOf, type ApplicationInput } from "./application.js";
import { isAutomatic } from "./drops.js";
import { confirmHolders, holdersOf, namesOf, type HoldersInput } from "./holders.js";
import { releaseLeases } from "./leases.js";
import { limitsOf, type Circumstances, type LimitsInput } from "./limits.js";
import { findStandstill, inLine, withPlacesKept } from "./pool-line.js";
import { shareOf, type PoolInput } from "./pool.js";
import { stopOlderRuns } from "./replace.js";
import { releaseSlots } from "./slots.js";

type Input = ApplicationInput & HoldersInput & LimitsInput & PoolInput & Pick<Situation, "leases" | "lockOf">;

export interface Admitted extends Effects {
  ledger: Ledger;
  runs: RunState[];
  blockings: Blocking[];
}

export function keepGate(input: Input, ledger: Ledger, given: RunState[], circumstances: Circumstances): Admitted {
  const { spec, lock, pause, now } = input;
  const runs = spec.pool ? given.map((run) => (isWaiting(run) ? inLine(run, now) : run)) : given;
  const waiting = runs.filter(isWaiting);
  if (waiting.length === 0) return { ledger, runs, blockings: [], writes: tidyUp(input, runs, []) };

  const holders = lock && holdersOf(input, lock);
  const share = shareOf(input, waiting);
  const { limits, wakeTimes } = limitsOf(input, ledger, runs, circumstances, share);
  const running = holders ? namesOf(holders) : [];
  const queue = { ledger, limits, running, runs, share, hasBacklog: waiting.filter(isAutomatic).length > 1 };
  const answered = admit(
    waiting.map((run) => applicationOf(input, run, queue)),
    limits,
    now,
  );

  const moved = withPlacesKept(answered).map(({ run, answer }) =>
    transition(run, answer.type === "drop" ? answer : { ...answer, now }),
  );
  // A run that cannot get a Job must not cost the older one its work.
  const successor = answered.findLast(
    ({ isReplacing, run, answer }) => isReplacing && run.state !== "queued" && answer.type !== "drop",
  )?.run;
  const settled = inPlaceOf(waiting, moved, runs);
  const after = successor ? stopOlderRuns(settled, successor, now) : settled;
  const standstill = share && findStandstill(input, share, answered);
  const staying = answered.filter(({ answer }) => answer.type !== "drop");
  const next = staying.filter(({ answer }) => answer.type !== "wait" || answer.isNext);
  const lockedOut = answered.find(({ answer, holders }) => answer.type === "drop" && holders.length > 0);
  const hasAdmitted = next.some(({ run, answer }) => run.state === "atGate" && answer.type === "admit");
  return {
    ledger: hasAdmitted ? { ...ledger, lastAdmitted: formatTime(now) } : ledger,
    runs: after,
    blockings: pause ? [] : [...blockingsOf(answered), ...(standstill?.blockings ?? [])],
    lookups: [
      ...next.flatMap(
        ({ run, lookup }) =>
          lookup ?? (run.state === "queued" ? [] : [...(holders?.lookups ?? []), ...(share?.lookups ?? [])]),
      ),
      ...(lock && lockedOut ? confirmHolders(input, lock, lockedOut.holders) : []),
    ],
    writes: [...next.flatMap(({ write }) => write ?? []), ...tidyUp(input, after, next)],
    wakeTimes: [...wakeTimes, ...[holders, share, standstill, ...staying].flatMap((part) => part?.wakeTimes ?? [])],
  };
}

function isWaiting(run: RunState): run is WaitingRun {
  return run.state === "queued" || run.state === "atGate" || run.state === "admitted";
}

function inPlaceOf(replaced: RunState[], replacements: RunState[], runs: RunState[]): RunState[] {
  const replacementOf = new Map(replaced.map((run, index) => [run, replacements[index]]));
  return runs.map((run) => replacementOf.get(run) ?? run);
}

function blockingsOf(applicants: Applicant[]): Blocking[] {
  const blocked = applicants.find(({ run, holders }) => isAutomatic(run) && holders[0]);
  const holder = blocked?.holders[0];
  return blocked && holder ? [{ holder, time: Date.parse(blocked.run.scheduledTime) }] : [];
}

/** Deletes the Jobs of withdrawn runs, and gives up the Leases of runs that have ended or are not next. */
function tidyUp(input: Input, runs: RunState[], next: Applicant[]): Write[] {
  const { spec, jobs, leases, lock } = input;
  const isNeeded = (lease: Lease): boolean => {
    const hasIt = (run: RunState): boolean => jobUidOf(run) === lease.spec?.holderIdentity;
    const lessee = runs.find((run) => run.state !== "ended" && hasIt(run));
    if (lessee?.state !== "atGate") return lessee !== undefined;
    const pool = lease.metadata.labels?.[LABELS.pool];
    const isOfThisJob = pool === undefined ? lockIdOn(lease) === lock?.id : pool === spec.pool?.name;
    return isOfThisJob && next.some(({ run }) => hasIt(run));
  };
  const isAboutToTake = (lockId: string): boolean =>
    lockId === lock?.id && next.some(({ lacks }) => lacks?.reason === "Starting");
  const withdrawn = runs.flatMap((run) => (run.state === "withdrawn" && jobOf(run, jobs)) || []);
  return [
    ...withdrawn.filter((job) => !isBeingDeleted(job)).map((job): Write => ({ kind: "deleteJob", job })),
    ...releaseLeases(input, isNeeded, isAboutToTake),
    ...releaseSlots(leases, jobs, isNeeded),
  ];
}
