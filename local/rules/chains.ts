// Carries waves down the chains of a jobs file. The rules are those of the cluster.
import { unlessEmpty } from "../../core/json.js";
import { keyOf, waveOf, wavesAt, type Member, type Step } from "../../core/policy/chain/member.js";
import type { EndedStep } from "../../core/policy/chain/owed.js";
import { parentsOf, placeInChain, type Place } from "../../core/policy/chain/shape.js";
import { takeUpWaves, turnsOf } from "../../core/policy/chain/waves.js";
import { asEntries } from "../../core/policy/history.js";
import type { PauseReason } from "../../core/policy/state.js";
import { isScheduled } from "../../core/resource/runs.js";
import type { Run } from "../../core/resource/status.js";
import type { Wave } from "../../core/resource/wave.js";
import { formatTime } from "../../core/time.js";
import { firstRecord } from "./claim.js";
import type { LocalJob } from "./job.js";
import { afterFalseLeap } from "./leaps.js";
import { childrenByParent } from "./link.js";
import { memberOf, owe, storedChildrenOf } from "./members.js";
import { stepsOf } from "./queue.js";
import { askedTimeOf } from "./run-id.js";
import { recordOf, type AwaitingStep, type State, type Turn } from "./state.js";

/** What the books do for the chains. */
export interface Keeper {
  pauseOf: (job: LocalJob) => PauseReason | undefined;
  /** A step's deadline begins only with a scheduler that would start it. */
  isOwn: (job: LocalJob, turn: Turn) => boolean;
  queue: (job: LocalJob, turns: Turn[]) => void;
  /** Adds a verdict to the history, and tells of it. */
  note: (job: LocalJob, run: Run) => void;
  warn: (text: string) => void;
}

export class Chains {
  private readonly inFile: Map<string, LocalJob>;
  private readonly children: Map<string, LocalJob[]>;
  /** Parents first. */
  private readonly steps: LocalJob[];

  constructor(
    private readonly state: State,
    private readonly jobs: LocalJob[],
    private readonly now: number,
    private readonly keeper: Keeper,
  ) {
    this.inFile = new Map(jobs.map((job) => [job.id, job]));
    this.steps = jobs.filter(({ options }) => options.after).sort((a, b) => (a.depth ?? 0) - (b.depth ?? 0));
    this.children = childrenByParent(this.steps);
    for (const job of this.steps) this.enrol(job);
  }

  has(id: string): boolean {
    return this.inFile.get(id)?.options.after !== undefined || this.children.has(id);
  }

  owe(id: string, ended: EndedStep[], open?: Step[]): void {
    const children = this.inFile.has(id)
      ? (this.children.get(id) ?? []).map((child) => this.memberOf(child))
      : storedChildrenOf(this.state, id);
    const lost = owe(recordOf(this.state, id)!, ended, children, this.now, open);
    if (lost > 0)
      this.keeper.warn(`${id}: the jobs after it have not taken its verdicts, and lose the oldest ${lost}.`);
  }

  /** Takes each wave as far as it can go without a run. */
  follow(): void {
    const former = this.jobs.filter(({ id, options }) => !options.after && recordOf(this.state, id)?.waves);
    const members = new Map<string, Member>();
    const find = (id: string): Member | undefined => {
      const job = this.inFile.get(id);
      if (job && !members.has(id)) members.set(id, this.memberOf(job));
      return members.get(id);
    };
    // One round is enough, unless there is a cycle.
    for (let hasMoved = true; hasMoved;) {
      hasMoved = false;
      for (const job of [...former, ...this.steps]) {
        const place = placeInChain(find(job.id)!, find);
        const moves = [this.takeUp(job, place), this.takeTurns(job, place)];
        hasMoved ||= moves.includes(true) && place.fault !== undefined;
        members.delete(job.id);
      }
    }
    for (const { id } of former)
      Object.assign(recordOf(this.state, id)!, { waves: undefined, inChainSince: undefined });
    for (const { id } of this.jobs) if (recordOf(this.state, id)?.owed) this.owe(id, []);
  }

  /** Before a claim. If the clock was ahead and has returned, the steps go back with their head. */
  followClockBack(): void {
    for (const job of this.steps) {
      const record = recordOf(this.state, job.id)!;
      const back = afterFalseLeap(record, this.now).watermark;
      if (back === record.watermark || !record.waves) continue;
      const { watermark: before, ahead = [], since } = record.waves;
      const parents = parentsOf(job.options).flatMap((id) => this.inFile.get(id) ?? []);
      const present = parents.flatMap((parent) => wavesAt(this.memberOf(parent))).filter(isScheduled);
      const had = present.map(keyOf).filter((time) => time <= before);
      const earliest = (time: string): string => formatTime(Math.min(Date.parse(time), back));
      record.waves = {
        ...record.waves,
        watermark: earliest(before),
        since: earliest(since),
        ahead: [...ahead, ...had],
      };
    }
  }

  /** A job that is new to its chain begins with the first occurrence that neither it nor the head has had. */
  private enrol(job: LocalJob): void {
    const { state, now } = this;
    const record = recordOf(state, job.id) ?? firstRecord(job, now, state.resetAt);
    state.jobs[job.id] = record;
    if (record.waves) return;
    const head = job.head === undefined ? undefined : recordOf(state, job.head);
    // If it had a schedule of its own before, that holds up to this minute.
    const hadUpTo = Math.max(record.watermark, firstRecord(job, now).watermark, Math.min(head?.watermark ?? 0, now));
    record.inChainSince = hadUpTo + 1;
    record.waves = { parents: parentsOf(job.options), since: formatTime(now), watermark: formatTime(hadUpTo) };
  }

  private takeUp(job: LocalJob, place: Place<Member>): boolean {
    if (!job.options.after) return false;
    const record = recordOf(this.state, job.id)!;
    const { waves, seen } = takeUpWaves(this.memberOf(job), place, Infinity, this.now);
    record.waves = seen;
    if (waves.length > 0) record.steps = [...stepsOf(record), ...waves.map(stepOf)];
    return waves.length > 0;
  }

  private takeTurns(job: LocalJob, place: Place<Member>): boolean {
    const record = recordOf(this.state, job.id)!;
    const stored = stepsOf(record);
    if (stored.length === 0) return false;
    const turns = [...turnsOf(this.memberOf(job), place, this.keeper.pauseOf(job))];
    const staying: AwaitingStep[] = [];
    const due: Turn[] = [];
    const verdicts: Run[] = [];
    const passed: EndedStep[] = [];
    for (const [index, [step, turn]] of turns.entries()) {
      const own = stored[index]!;
      if (turn.type === "end")
        verdicts.push({
          ...waveOf(step),
          hasOwnPayload: own.trigger === "Manual" ? false : undefined,
          ...turn.outcome,
        });
      else if (turn.type === "pass") passed.push({ ...step, verdict: turn.verdict });
      else if (turn.type === "wait" || !this.keeper.isOwn(job, own)) staying.push(own);
      else due.push({ ...own, trigger: turn.trigger, dueTime: this.now });
    }
    record.steps = unlessEmpty(staying);
    for (const entry of asEntries(verdicts)) this.keeper.note(job, entry);
    this.owe(job.id, [...verdicts, ...passed]);
    if (due.length > 0) this.keeper.queue(job, due);
    return staying.length < stored.length;
  }

  private memberOf({ id, options }: LocalJob): Member {
    return memberOf(id, options, recordOf(this.state, id));
  }
}

/** The runs of a wave that a user began all have the time of that request in their IDs. */
function stepOf({ scheduledTime, movedFrom, ...wave }: Wave): AwaitingStep {
  const askedAt = wave.origin === undefined ? undefined : askedTimeOf(wave.origin);
  return {
    ...wave,
    scheduledTime: (wave.trigger === "Manual" ? askedAt : undefined) ?? Date.parse(scheduledTime),
    rerunAt: wave.trigger === "Rerun" ? askedAt : undefined,
    movedFrom: movedFrom === undefined ? undefined : Date.parse(movedFrom),
  };
}
