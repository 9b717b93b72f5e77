import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeFolder } from "../../runner/files.js";
import { addPause, DamagedState, recordOf } from "../rules/state.js";
import { fingerprintOf, replaceFile, unlessAbsent } from "./files.js";
import type { StateDirectory } from "./state-directory.js";

export interface Disabled {
  since: number;
  reason: string;
}

/** The files that disable scheduling. Each method is about one job, or without an ID about all of them. */
export class Toggle {
  private readonly forAll: string;
  private readonly forJobs: string;

  constructor(private readonly directory: StateDirectory) {
    this.forAll = join(directory.path, ".scheduling.disabled");
    this.forJobs = join(directory.path, "disabled");
  }

  disabled(id?: string): Disabled | undefined {
    return unlessAbsent(() => {
      const stats = statSync(this.fileOf(id));
      const reason = stats.isFile() ? readFileSync(this.fileOf(id), "utf8").trim() : "";
      return { since: Math.max(0, Math.floor(stats.mtimeMs)), reason };
    });
  }

  /** The jobs that are disabled one by one. */
  disabledJobs(): Map<string, Disabled> {
    const jobs = new Map<string, Disabled>();
    for (const id of unlessAbsent(() => readdirSync(this.forJobs)) ?? []) {
      const disabled = this.disabled(id);
      if (disabled) jobs.set(id, disabled);
    }
    return jobs;
  }

  /** Changes whenever something is disabled or enabled. */
  fingerprint(): string {
    return [this.forAll, this.forJobs].map(fingerprintOf).join();
  }

  async disable(reason: string, id?: string): Promise<void> {
    // Writing the file again moves its time, so a pause that is under way is noted first.
    await this.notePause(id);
    await this.directory.withLock(() => {
      makeFolder(dirname(this.fileOf(id)));
      replaceFile(this.fileOf(id), reason && `${reason}\n`);
    });
  }

  async enable(id?: string): Promise<void> {
    if (await this.notePause(id)) rmSync(this.fileOf(id), { force: true });
  }

  /** Records that scheduling is disabled, if it is, so that these minutes will count as skipped and not as missed. */
  async notePause(id?: string): Promise<Disabled | undefined> {
    const disabled = this.disabled(id);
    if (!disabled) return undefined;
    try {
      await this.directory.update((state) => {
        const holder = id === undefined ? state : recordOf(state, id);
        if (holder) addPause(holder, { from: disabled.since, until: Date.now() });
      });
    } catch (error) {
      // The toggle must work whatever the state is like. The next claim reports the damage.
      if (!(error instanceof DamagedState)) throw error;
    }
    return disabled;
  }

  private fileOf(id: string | undefined): string {
    return id === undefined ? this.forAll : join(this.forJobs, id);
  }
}

export function describeDisabled({ reason }: Pick<Disabled, "reason">, name?: string): string {
  return `Scheduling is disabled${name ? ` for ${name}` : ""}${reason ? `: ${reason}` : "."}`;
}
