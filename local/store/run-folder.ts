// How a scheduler and a run's shim agree on what has happened, whichever of them dies and whenever.
//
// The folder has one ticket, whose name says how far the run has come. A rename has one winner, and needs no disk space.
//
//   ticket ──the shim──> taken-by-IDENTITY ──the shim──> result
//      └──a scheduler, if the shim may never come──> withdrawn
//
// A stop is an empty file beside the ticket, stopped-by-USER or replaced-by-TIME, which the shim looks for.
import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { shortHash } from "../../core/text.js";
import { makeFolder, succeeds } from "../../runner/files.js";
import { isAlive, ownIdentity } from "../../runner/process-identity.js";
import type { Unsaved } from "../logs/write.js";
import type { StartedRun, State } from "../rules/state.js";
import { outcomeOfStop, type Progress, type StopRequest } from "../rules/verdicts.js";
import { ABSENT, syncFolder, unlessAbsent } from "./files.js";

const PREFIX = "cronward-";
const TICKET = "ticket";
const TAKEN = "taken-by-";
const RESULT = "result";
const WITHDRAWN = "withdrawn";
const STOP = "stopped-by-";
const REPLACE = "replaced-by-";

/** The result is written over the ticket, so it has its room also when the disk has filled up meanwhile. */
const TICKET_BYTES = 16 * 1024;

export type Result = Progress & { unsavedLog?: Unsaved };

export class RunFolder {
  readonly script: string;
  readonly summary: string;

  constructor(readonly path: string) {
    this.script = join(path, "script");
    this.summary = join(path, "summary.json");
  }

  /** Each start has its own, also a second start of one occurrence. */
  static of(parent: string, id: string, { scheduledTime, trigger, startTime, owner }: StartedRun): RunFolder {
    return new RunFolder(join(parent, PREFIX + shortHash([id, scheduledTime, trigger, startTime, owner])));
  }

  /** Before the run is stored as started. */
  create(script: string | undefined): void {
    makeFolder(this.path);
    writeFileSync(join(this.path, TICKET), " ".repeat(TICKET_BYTES), { mode: 0o600 });
    if (script !== undefined) writeFileSync(this.script, script, { mode: 0o700 });
  }

  /** For the shim, which may run the job only if this returns true. */
  takeTicket(): boolean {
    const isTaken = this.rename(TICKET, TAKEN + ownIdentity());
    if (isTaken) syncFolder(this.path);
    return isTaken;
  }

  /** For the shim that has taken the ticket. */
  leaveResult(result: Result): void {
    const taken = TAKEN + ownIdentity();
    writeFileSync(join(this.path, taken), JSON.stringify(result), { flag: "r+", flush: true });
    this.rename(taken, RESULT);
    syncFolder(this.path);
  }

  /** The first to ask counts. It does nothing once the folder is gone. */
  askToStop({ by = "", replacedBy }: StopRequest): void {
    if (this.stopRequest()) return;
    const name = replacedBy === undefined ? STOP + by.replaceAll("/", "_") : REPLACE + replacedBy;
    unlessAbsent(() => {
      writeFileSync(join(this.path, name), "");
      syncFolder(this.path);
    });
  }

  stopRequest(): (StopRequest & { since: number }) | undefined {
    const name = this.names().find((each) => each.startsWith(STOP) || each.startsWith(REPLACE));
    const stats = name === undefined ? undefined : statSync(join(this.path, name), { throwIfNoEntry: false });
    if (!name || !stats) return undefined;
    const since = stats.mtimeMs;
    return name.startsWith(STOP)
      ? { by: name.slice(STOP.length), since }
      : { replacedBy: Number(name.slice(REPLACE.length)), since };
  }

  result(): Result | undefined {
    const text = unlessAbsent(() => readFileSync(join(this.path, RESULT), "utf8"));
    try {
      return text === undefined ? undefined : this.unlessStopped(JSON.parse(text) as Result);
    } catch {
      // Only a failing disk does that. It costs this run its verdict, and must not stop the others.
      return { is: "lost" };
    }
  }

  /** For a run whose shim is not known to be on its way. If that has not begun, it now never will. */
  conclude(): Result {
    this.rename(TICKET, WITHDRAWN);
    return this.peek();
  }

  /** How far the run has come. It changes nothing. */
  peek(): Result {
    const names = this.names();
    if (names.includes(TICKET)) return { is: "running" };
    if (names.includes(WITHDRAWN)) return this.unlessStopped({ is: "withdrawn" });
    // The shim first: it may leave its result and end between the two looks.
    return this.hasLivingShim() ? { is: "running" } : (this.result() ?? { is: "lost" });
  }

  hasLivingShim(): boolean {
    return this.names().some((name) => name.startsWith(TAKEN) && isAlive(name.slice(TAKEN.length)));
  }

  /** A run that has not begun would go back to the queue. */
  private unlessStopped(result: Result): Result {
    const request = (result.is === "withdrawn" || result.is === "lockedOut") && this.stopRequest();
    return request ? { is: "ended", outcome: { ...outcomeOfStop(request, false), startTime: undefined } } : result;
  }

  private names(): string[] {
    return unlessAbsent(() => readdirSync(this.path)) ?? [];
  }

  private rename(from: string, to: string): boolean {
    return succeeds(ABSENT, () => renameSync(join(this.path, from), join(this.path, to)));
  }
}

/** Removes the folders of runs that the state does not have. Call it under the lock, with the state as it is stored. */
export function removeSettledRunFolders(parent: string, { jobs }: State): void {
  const kept = Object.entries(jobs).flatMap(([id, { running }]) => running.map((run) => RunFolder.of(parent, id, run)));
  const names = new Set(kept.map(({ path }) => basename(path)));
  for (const name of unlessAbsent(() => readdirSync(parent)) ?? []) {
    // The state directory may be one that holds a `runs` of the user's own.
    if (name.startsWith(PREFIX) && !names.has(name)) rmSync(join(parent, name), { recursive: true, force: true });
  }
}
