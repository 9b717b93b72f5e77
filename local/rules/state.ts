// What local mode stores. Later releases must open it, so a change that this schema would refuse needs a new version.
import { z } from "zod";
import { InputError, messageOf } from "../../core/errors.js";
import { runSchema } from "../../core/resource/status.js";

const STATE_VERSION = 1;

/** Epoch milliseconds, before the year 10000. */
const time = z.int().min(0).max(Date.UTC(10_000, 0));

const startedRunSchema = z.object({
  scheduledTime: time,
  trigger: runSchema.shape.trigger,
  startTime: time,
  /** The process that waits for the result. */
  owner: z.string(),
});

const recordSchema = z.object({
  /** Up to here, each occurrence is waiting, is running or has had its verdict. It never moves back. */
  watermark: time,
  /** The schedule that holds from the watermark on, until an edit is seen. */
  timing: z.object({ schedule: z.string(), timeZone: z.string() }),
  /** Occurrences that wait for a worker or a lock, oldest first. */
  waiting: z.array(time),
  /** The job's place in the queue for workers. */
  queuedAt: time,
  running: z.array(startedRunSchema),
  /** The last verdicts, newest first. */
  runs: z.array(runSchema),
});

const pauseSchema = z.object({ from: time, until: time });

const stateSchema = z.object({
  version: z.literal(STATE_VERSION),
  /** When scheduling was seen to be disabled, since minutes were last claimed. */
  pauses: z.array(pauseSchema),
  jobs: z.record(z.string(), recordSchema),
});

export type StartedRun = z.infer<typeof startedRunSchema>;
export type JobRecord = z.infer<typeof recordSchema>;
export type Pause = z.infer<typeof pauseSchema>;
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
  return data;
}

/** A job may be named `constructor`. */
export function recordOf({ jobs }: State, id: string): JobRecord | undefined {
  return Object.hasOwn(jobs, id) ? jobs[id] : undefined;
}

/** Seeing the same pause again extends it. */
export function notePause(state: State, pause: Pause): void {
  state.pauses = [...state.pauses.filter(({ from }) => from !== pause.from), pause];
}
