import { messageOf } from "../core/errors.js";
import { MINUTE, SECOND } from "../core/time.js";
import { log } from "../runner/log.js";
import type { LocalJob } from "./rules/job.js";
import { fingerprintOf } from "./store/files.js";

const RELOAD_PATIENCE_MS = 10 * SECOND;

export interface JobsFile {
  path: string;
  /** Code may import files, which can change while it does not. */
  isCode: boolean;
  /** One faulty job refuses the whole file. */
  load: () => Promise<LocalJob[]>;
}

/** Follows the edits of a jobs file. One that does not load leaves the jobs as they were. */
export class JobsFileWatch {
  private loaded: { fingerprint: string; time: number };
  private lastFingerprint = "";
  private isLoading = false;
  private content = "";
  private complaint?: string;
  /** The edit that the jobs come from, or that was refused. */
  private applied: string;
  private outdatedSince?: number;

  constructor(private readonly file: JobsFile) {
    this.loaded = { fingerprint: this.fingerprint(), time: performance.now() };
    this.applied = this.loaded.fingerprint;
  }

  async load(): Promise<LocalJob[]> {
    const jobs = await this.file.load();
    this.content = JSON.stringify(jobs.map((job) => ({ ...job, calendar: undefined, agenda: job.agenda.terms })));
    return jobs;
  }

  /** Whether the file has just been edited, and is yet to be read. One that never comes to rest stops no job for long. */
  isOutdated(): boolean {
    if (this.fingerprint() === this.applied) this.outdatedSince = undefined;
    else this.outdatedSince ??= performance.now();
    return performance.now() - (this.outdatedSince ?? -Infinity) < RELOAD_PATIENCE_MS;
  }

  /** Call it every second. It loads in the background, so slow code holds up no minute. */
  check(onEdit: (jobs: LocalJob[]) => void): void {
    const fingerprint = this.fingerprint();
    const time = performance.now();
    // A file that is being written may be valid, and lack its last jobs.
    const isAtRest = fingerprint === this.lastFingerprint;
    this.lastFingerprint = fingerprint;
    const mayDiffer = fingerprint !== this.loaded.fingerprint || (this.file.isCode && time - this.loaded.time > MINUTE);
    if (!mayDiffer || !isAtRest || this.isLoading) return;
    this.loaded = { fingerprint, time };
    void this.reload(onEdit);
  }

  private async reload(onEdit: (jobs: LocalJob[]) => void): Promise<void> {
    const before = this.content;
    this.isLoading = true;
    try {
      const jobs = await this.load();
      if (this.content !== before || this.complaint) onEdit(jobs);
      this.complaint = undefined;
    } catch (error) {
      // Each run of code loads the file itself.
      const result = this.file.isCode ? "Runs fail" : "The jobs stay as they were";
      const complaint = `${result} until the file loads again: ${messageOf(error)}`;
      if (complaint !== this.complaint) log("error", complaint);
      this.complaint = complaint;
    } finally {
      this.isLoading = false;
      this.applied = this.loaded.fingerprint;
      this.outdatedSince = undefined;
    }
  }

  private fingerprint(): string {
    try {
      return fingerprintOf(this.file.path);
    } catch (error) {
      // Loading it will say what is wrong.
      return messageOf(error);
    }
  }
}
