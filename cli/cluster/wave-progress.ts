// How far the waves that a user began have come, and which step is to be told of next.
import type { Relative, Relatives } from "../../core/relatives.js";
import { isNewTo, keyOf, verdictAt, wavesAt } from "../../core/policy/chain/member.js";
import { parentsOf } from "../../core/policy/chain/shape.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { OpenRun, Run } from "../../core/resource/status.js";

/** The run that begins a wave. Its Job's name is the `origin` of all that follow it. */
export interface FirstRun {
  job: ScheduledJob;
  jobName: string;
  /** Only for a rerun. */
  scheduledTime?: string;
}

export type StepProgress = { job: ScheduledJob } & (
  | { is: "waiting"; open?: OpenRun }
  | { is: "running"; open: OpenRun }
  | { is: "ended"; run: Run }
  /** A rerun has passed it, since it has succeeded. */
  | { is: "passed" }
  | { is: "deleted" }
  /** Its verdict has left the history. */
  | { is: "forgotten" }
);

interface Reached {
  wave: FirstRun;
  job: ScheduledJob;
}

export class WaveProgress {
  /** The steps that are yet to be told of. A job may be gone by then. */
  private readonly untold = new Map<string, Reached>();
  private readonly told = new Set<string>();

  constructor(private readonly waves: FirstRun[]) {
    for (const wave of waves) this.note({ wave, job: wave.job });
  }

  /**
   * Each step is given once it runs or has ended, and after its parents. Until then a waiting one is given, again and
   * again. `undefined` once the waves are over.
   * @param relatives From one list, so that a verdict on its way from a parent to a child shows at one of them.
   */
  next(relatives: Relatives): StepProgress | undefined {
    const coming: StepProgress[] = [];
    for (const wave of this.waves) {
      for (const member of relatives.all) {
        if (hasHad(member, wave)) this.note({ wave, job: member.scheduledJob });
        else if (isToTakeUp(member, wave, relatives)) coming.push({ is: "waiting", job: member.scheduledJob });
      }
    }
    const reached = new Map([...this.untold].map(([key, step]) => [progressOf(step, relatives), key]));
    const steps = [...reached.keys(), ...coming].sort(
      (a, b) => Number(a.is === "waiting") - Number(b.is === "waiting"),
    );
    const names = new Set(steps.map(({ job }) => job.metadata.name));
    // On a cycle, each step comes after another.
    const next = steps.find(({ job }) => !parentsOf(job.spec).some((parent) => names.has(parent))) ?? steps[0];
    const key = next && next.is !== "waiting" && reached.get(next);
    if (key) {
      this.untold.delete(key);
      this.told.add(key);
    }
    return next;
  }

  private note(reached: Reached): void {
    const key = `${reached.wave.jobName} ${reached.job.metadata.uid}`;
    if (!this.told.has(key)) this.untold.set(key, reached);
  }
}

function isOf({ jobName }: FirstRun): (run: Pick<Run, "origin" | "jobName">) => boolean {
  return (run) => (run.origin ?? run.jobName) === jobName;
}

function hasHad({ open, runs, seen }: Relative, wave: FirstRun): boolean {
  return [...open, ...runs].some(isOf(wave)) || (seen?.origins?.includes(wave.jobName) ?? false);
}

function isToTakeUp(member: Relative, { jobName }: FirstRun, { find }: Relatives): boolean {
  const above = parentsOf(member.spec).flatMap((name) => find(name) ?? []);
  return above.flatMap(wavesAt).some((step) => keyOf(step) === jobName && isNewTo(member, step));
}

function progressOf({ wave, job: before }: Reached, relatives: Relatives): StepProgress {
  const member = relatives.find(before.metadata.name);
  if (member?.scheduledJob.metadata.uid !== before.metadata.uid) return { is: "deleted", job: before };
  const job = member.scheduledJob;
  const open = job.status?.active?.find(isOf(wave));
  const run = member.runs.find(isOf(wave));
  if (open) return { is: open.admitted ? "running" : "waiting", job, open };
  if (run) return { is: "ended", job, run };
  const isFirst = job.metadata.uid === wave.job.metadata.uid;
  const earlier = !isFirst && wave.scheduledTime ? verdictAt(member.runs, wave.scheduledTime) : undefined;
  return { is: earlier?.verdict === "Succeeded" ? "passed" : "forgotten", job };
}
