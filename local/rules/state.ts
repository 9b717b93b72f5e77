// What local mode stores. Later releases must open it, so a change that this schema would refuse needs a new version.
import { z } from "zod";
import { InputError, messageOf } from "../../core/errors.js";
import { agendaNoteSchema, moveSchema } from "../../core/resource/agenda.js";
import { ledgerSchema } from "../../core/resource/ledger.js";
import { specSchema } from "../../core/resource/spec.js";
import { notificationSchema, runSchema, statusSchema } from "../../core/resource/status.js";
import { owedVerdictSchema, wavesSeenSchema } from "../../core/resource/wave.js";
import { fromStoredWords, toStoredWords } from "./old-words.js";

const STATE_VERSION = 1;

/** Epoch milliseconds, before the year 10000. */
const time = z.int().min(0).max(Date.UTC(10_000, 0));

const { catchUp, email, emailOnFailure, alerts, keep, pool } = specSchema.shape;
const outlineOptionsSchema = z.object({
  catchUp,
  email,
  emailOnFailure,
  alerts,
  keep,
  timeZone: z.string().optional(),
});

/** A run that waits. */
const turnSchema = z.object({
  scheduledTime: time,
  trigger: runSchema.shape.trigger,
  /** The JSON that replaces the job's payload, in a manual run. */
  payload: z.string().optional(),
  /** When a rerun was asked for. */
  rerunAt: time.optional(),
  /** Who asked for a manual run or a rerun. */
  by: z.string().optional(),
  /** It does not carry on down the chain. */
  only: z.boolean().optional(),
  /** Of a step in a wave that a user began: the ID of the first run. */
  origin: z.string().optional(),
  /** Of a step: when its parents let it run. */
  dueTime: time.optional(),
  /** The excepted occurrence that was moved to this time. */
  movedFrom: time.optional(),
  /** Its place in the line for a slot of its pool. */
  inLineSince: time.optional(),
  /** The job's older run was stopped for its sake. */
  isReplacing: z.boolean().optional(),
});

const detailsSchema = turnSchema
  .pick({ scheduledTime: true, dueTime: true, movedFrom: true, inLineSince: true, isReplacing: true })
  .extend({ isCatchUp: z.boolean().optional() });

const awaitingStepSchema = turnSchema.extend(runSchema.pick({ count: true, firstScheduledTime: true }).shape);

const startedRunSchema = turnSchema.extend({
  startTime: time,
  /** The scheduler that started it. While that lives, no other gives the verdict. */
  owner: z.string(),
  /** It has been warned of as slow. */
  isSlow: z.boolean().optional(),
  /** What it takes to give the verdict and tell of it, should the job leave the file meanwhile. */
  job: z.object({ name: z.string(), options: outlineOptionsSchema }).optional(),
  /** The pool of which it took a slot. */
  pool,
  /** The occurrence for which it is to stop. */
  replacedBy: time.optional(),
});

/** Both ends are included. */
const spanSchema = z.object({ from: time, until: time });

const streakSchema = z.object({
  ...statusSchema.pick({ consecutiveFailures: true, lastFailure: true, lastSuccessTime: true }).shape,
  ...ledgerSchema.pick({ lastAlert: true, failingSince: true, noSuccessSince: true, isAlertOpen: true }).shape,
  ...ledgerSchema.pick({ countedUpTo: true, backfillFailures: true }).shape,
});

/** What a command that runs the job itself has to take from the job's scheduler. */
const homeSchema = z.object({
  /** The working directory. */
  folder: z.string(),
  /** What each of the job's channels hears. */
  channels: z.array(z.tuple([z.string(), z.enum(["alerts", "runs", "heartbeat", "incidents"])])).optional(),
});

/** What is owed, with all that it takes to send it once the job has left the file. */
const outboxSchema = z.object({
  jobName: z.string(),
  withoutLog: z.boolean(),
  timeZone: z.string().optional(),
  runbook: z.string().optional(),
  jobsFile: z.string().optional(),
  notifications: z.array(notificationSchema),
});

const recordSchema = z.object({
  /** Up to here, each occurrence is waiting, is running or has had its verdict. */
  watermark: time,
  /** The schedule that holds from the watermark on, until an edit is seen. */
  timing: z.object({ schedule: z.string(), timeZone: z.string() }),
  /** Occurrences that wait for a worker, a lock or a slot, oldest first. */
  waiting: z.array(time),
  /** The job's place in the queue for workers. */
  queuedAt: time,
  running: z.array(startedRunSchema),
  /** The last verdicts, newest first. Only the file has `newReason`: see old-words.ts. */
  runs: z.array(runSchema.extend({ newReason: runSchema.shape.reason })),

  /** The exceptions and bounds that go with `timing`. */
  agenda: agendaNoteSchema.optional(),
  /** The moved occurrences of which one end is later than the watermark. */
  moves: z.array(moveSchema).optional(),
  /** Of those occurrences in `waiting` that have more to them than their time. */
  details: z.array(detailsSchema).optional(),
  /** Manual runs and reruns that wait, oldest first. */
  requests: z.array(turnSchema.omit({ trigger: true })).optional(),
  /** The ticker that last had the job. While that lives, it starts the manual runs. */
  ticker: z.string().optional(),
  home: homeSchema.optional(),
  /** Absent in a record that an earlier release began. */
  firstSeenAt: time.optional(),
  /** When this job alone was disabled, since its minutes were last claimed. */
  pauses: z.array(spanSchema).optional(),
  /** The last long spans that were claimed at once, oldest first. Nothing in them has run. */
  leaps: z.array(spanSchema).optional(),
  /** What was claimed while the clock was ahead, and must not run again. */
  claimedAhead: z.array(spanSchema).optional(),

  /** Of a job with parents: from when on it has had its chain's occurrences. */
  inChainSince: time.optional(),
  /** What has reached it from them. */
  waves: wavesSeenSchema.optional(),
  /** Its runs that await them. */
  steps: z.array(awaitingStepSchema).optional(),
  /** The verdicts that a child still needs. */
  owed: z.array(owedVerdictSchema).optional(),

  streak: streakSchema.optional(),
  /** The run that keeps this job's occurrences from starting: it has the lock, or was the last to take a slot of the pool. */
  blocked: z
    .object({ holder: z.string(), since: time, warned: z.boolean().optional(), isPool: z.boolean().optional() })
    .optional(),
  /** The end of the silence that was last seen. It stays until that end has been dealt with. */
  silencedUntil: time.optional(),
  /** When noSuccessForSeconds is to alert. */
  noSuccessAt: time.optional(),
  /** From when that counts, for want of a success and of firstSeenAt. */
  watchedSince: time.optional(),
  endingsWarned: ledgerSchema.shape.endingsWarned,
  outbox: outboxSchema.optional(),
});

const stateSchema = z.object({
  version: z.literal(STATE_VERSION),
  /** When scheduling was seen to be disabled, since minutes were last claimed. */
  pauses: z.array(spanSchema),
  jobs: z.record(z.string(), recordSchema),
  /** When this state replaced a damaged one. */
  resetAt: time.optional(),
  /** When the logs of all jobs were last checked for their age. */
  logsPrunedAt: time.optional(),
});

export type Turn = z.infer<typeof turnSchema>;
export type Details = z.infer<typeof detailsSchema>;
export type AwaitingStep = z.infer<typeof awaitingStepSchema>;
export type StartedRun = z.infer<typeof startedRunSchema>;
/** As much of a job as its verdicts need. */
export type JobOutline = NonNullable<StartedRun["job"]> & { id: string };
export type JobRecord = z.infer<typeof recordSchema>;
export type Span = z.infer<typeof spanSchema>;
export type State = z.infer<typeof stateSchema>;

export class DamagedState extends InputError {}

export function emptyState(): State {
  return { version: STATE_VERSION, pauses: [], jobs: {} };
}

/** @param path Names the file in a complaint. */
export function parseState(text: string, path: string): State {
  const damaged = (cause: string): DamagedState => new DamagedState(`The state file ${path} is damaged (${cause}).`);
  let stored: unknown;
  try {
    stored = JSON.parse(text);
  } catch (error) {
    throw damaged(messageOf(error));
  }
  const version = z.object({ version: z.int() }).safeParse(stored).data?.version;
  if (version !== undefined && version > STATE_VERSION) {
    throw new InputError(`The state file ${path} has version ${version}, from a later release. Upgrade cronward.`);
  }
  const { data, error } = stateSchema.safeParse(stored);
  if (error) throw damaged(`${error.issues[0]?.path.join(".") || "its content"} is not as expected`);
  return fromStoredWords(data);
}

export function formatState(state: State): string {
  return `${JSON.stringify(toStoredWords(state), null, 2)}\n`;
}

/** A job may be named `constructor`. */
export function recordOf({ jobs }: State, id: string): JobRecord | undefined {
  return Object.hasOwn(jobs, id) ? jobs[id] : undefined;
}

/** Seeing the same pause again extends it. */
export function addPause(holder: { pauses?: Span[] }, pause: Span): void {
  holder.pauses = [...(holder.pauses ?? []).filter(({ from }) => from !== pause.from), pause];
}

export function isWithin(spans: Span[] = [], time: number): boolean {
  return spans.some(({ from, until }) => from <= time && time <= until);
}
