import { spawn, type ChildProcess } from "node:child_process";
import { dirname, join } from "node:path";
import { messageOf } from "../core/errors.js";
import { neverStarted } from "../core/policy/outcomes.js";
import { lockPathOf } from "../runner/file-lock.js";
import { LOAD_LIMIT_SECONDS } from "../runner/jobs-file/describe.js";
import { runJobPath } from "../runner/jobs-file/run-job-path.js";
import { log } from "../runner/log.js";
import { ownIdentity } from "../runner/process-identity.js";
import { logFolderOf } from "./logs/layout.js";
import { saveEndOfLog, type Unsaved } from "./logs/write.js";
import type { OpenRun, Start } from "./rules/books.js";
import { invocationOf } from "./rules/invocation.js";
import { isCode } from "./rules/job.js";
import { runIdOf } from "./rules/run-id.js";
import type { Progress } from "./rules/verdicts.js";
import { forward } from "./shim/forward.js";
import type { Orders } from "./shim/orders.js";
import { isDiskFull } from "./store/files.js";
import { isOwnerAlive } from "./store/owner.js";
import { RunFolder } from "./store/run-folder.js";
import type { StateDirectory } from "./store/state-directory.js";

interface Shim {
  process: ChildProcess;
  /** Stops waiting for the reader of its output. */
  hurry: () => void;
}

/** A scheduler's view of the runs: it starts a shim for each of its own, and sees how far any has come. */
export class Runs {
  readonly owner = ownIdentity();

  /** Both by the path of the run's folder. */
  private readonly shims = new Map<string, Shim>();
  private readonly faults = new Map<string, string>();

  /** @param onExit Told when a shim has ended. */
  constructor(
    private readonly directory: StateDirectory,
    private readonly options: { jobsFile: string; folder?: string } & Pick<Orders, "isQuiet">,
    private readonly onExit: () => void,
  ) {}

  get hasShims(): boolean {
    return this.shims.size > 0;
  }

  /** Before the run is stored as started. */
  prepare(start: Start): void {
    this.folderOf(start).create(start.job.options.script);
  }

  /** Once the run is stored as started. */
  launch(start: Start): void {
    const { path } = this.folderOf(start);
    const onEnd = (fault?: string): void => {
      if (fault) this.faults.set(path, fault);
      this.shims.delete(path);
      this.onExit();
    };
    try {
      // In a session of its own, so that Ctrl-C reaches the scheduler alone.
      const shim = spawn(process.execPath, [join(dirname(runJobPath()), "shim.cjs")], {
        detached: true,
        cwd: this.options.folder,
      });
      shim.on("error", ({ message }) => onEnd(message));
      shim.on("exit", (code) => onEnd(code ? `it exited with code ${code}` : undefined));
      if (shim.pid === undefined) return;
      const hurries = [forward(shim.stdout, process.stdout), forward(shim.stderr, process.stderr)];
      const hurry = (): void => hurries.forEach((act) => act());
      this.shims.set(path, { process: shim.once("exit", hurry), hurry });
      // A shim that dies before it has read its orders has not taken the ticket, which tells.
      shim.stdin.on("error", () => {}).end(JSON.stringify(this.ordersFor(start)));
    } catch (error) {
      onEnd(messageOf(error));
    }
  }

  /** Asks this scheduler's runs to end. */
  stop(): void {
    for (const shim of this.shims.values()) shim.process.kill("SIGTERM");
  }

  progressOf(open: OpenRun): Progress {
    if (open.run.owner !== this.owner && isOwnerAlive(open.run)) return { is: "running" };
    const folder = this.folderOf(open);
    const result = this.shims.has(folder.path) ? (folder.result() ?? { is: "running" }) : folder.conclude();
    if (result.unsavedLog) this.save(open, result.unsavedLog);

    // A shim that was killed in time is tried again. One that cannot start would only fail again.
    const fault = result.is === "withdrawn" && this.faults.get(folder.path);
    if (!fault) return result;
    return { is: "ended", outcome: neverStarted(`Its shim could not be started: ${fault}`), endTime: Date.now() };
  }

  isStopping(open: OpenRun): boolean {
    return open.run.replacedBy !== undefined || this.folderOf(open).stopRequest() !== undefined;
  }

  /** Once it is stored as replaced. Any scheduler may ask, and ask again. */
  stopIfReplaced(open: OpenRun): void {
    const { replacedBy } = open.run;
    if (replacedBy !== undefined) this.folderOf(open).askToStop({ replacedBy });
  }

  /** Once the run's end is stored. */
  forget(open: OpenRun): void {
    const { path } = this.folderOf(open);
    this.faults.delete(path);
    // A reader that never returns must not leave us with the shim of every run since.
    this.shims.get(path)?.hurry();
  }

  private save(open: OpenRun, unsaved: Unsaved): void {
    try {
      saveEndOfLog(this.logFolderOf(open), unsaved);
    } catch (error) {
      // The verdict has to wait for room as well. Any other fault must not hold it up.
      if (isDiskFull(error)) throw error;
      log("error", `The end of a log of ${open.job.name} is lost: ${messageOf(error)}`, { job: open.job.name });
    }
  }

  private ordersFor(start: Start): Orders {
    const { job, run } = start;
    const { retries, skipExitCodes, timeoutSeconds } = job.options;
    const folder = this.folderOf(start);
    const paths = { jobsFile: this.options.jobsFile, stateDirectory: this.directory.path, script: folder.script };
    const { args, env } = invocationOf(start, paths, process.env);
    return {
      name: job.name,
      runId: runIdOf(job.id, run),
      runFolder: folder.path,
      logFolder: this.logFolderOf(start),
      lock: job.lockKey && lockPathOf(this.directory.locks, job.lockKey),
      args: [runJobPath(), ...args],
      env,
      retries,
      skipExitCodes,
      isQuiet: this.options.isQuiet,
      // run-job times code itself, from when that has loaded.
      timeoutSeconds: timeoutSeconds && timeoutSeconds + (isCode(job) ? LOAD_LIMIT_SECONDS : 0),
    };
  }

  private folderOf({ job, run }: OpenRun): RunFolder {
    return RunFolder.of(this.directory.runs, job.id, run);
  }

  private logFolderOf({ job, run }: OpenRun): string {
    return logFolderOf(this.directory.logs, job.id, runIdOf(job.id, run))!;
  }
}
