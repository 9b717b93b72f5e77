// A job shares its process group with whoever called run-job, so no signal to a group can end just the job's processes.
// They are told from others by a mark in their environment, which stays when their parent has gone.
import { LOCAL_ENVIRONMENT } from "../../core/runner-contract.js";
import { HELPER_FLAG } from "../arguments.js";
import { isGuard, runIfWeDie, type DismissGuard } from "../guard.js";
import { runsInPod } from "../in-pod.js";
import { readKernelFile } from "../kernel-files.js";
import { isWorthReporting, logLeftovers } from "../leftovers.js";
import { pause } from "../pause.js";
import { childrenOf, livingProcess, livingProcesses, treeOf, type LivingProcess } from "../process-tree.js";
import { beforeEachSpawn, type SpawnOptions } from "./spawn-hook.js";

const GRACE_MS = 2000;
const POLL_MS = 10;

/** The processes that a job starts from this one. They end with it, however it ends. Make it before the file is loaded. */
export class JobProcesses {
  readonly #mark = `${process.pid}-${Date.now()}`;
  /** A shell that became run-job leaves it its children, such as the `tee` that reads the output. */
  readonly #inherited = childrenOf(process.pid, [process.pid]);
  /** In a pod, the kubelet ends them all. */
  #isWatching = process.platform === "linux" && !runsInPod();
  #dismissGuard: DismissGuard | undefined;
  readonly #onExit = (): void => void this.end();

  constructor() {
    process.once("exit", this.#onExit);
    if (!this.#isWatching) return;
    process.env[LOCAL_ENVIRONMENT.processMark] = this.#mark;
    // A worker thread can start processes unseen.
    process.on("worker", () => this.#startGuard());
    if (!beforeEachSpawn((options) => this.#onSpawn(options))) this.#startGuard();
  }

  /** Ends them: politely, then by force. All but the reaping is done when it returns, so it works in process.exit(). */
  async end(): Promise<void> {
    process.off("exit", this.#onExit);
    const found = this.#find();
    if (found.length > 0) {
      const worthReporting = found.filter(isWorthReporting);
      const signalled = signalAll(found, "SIGTERM");
      const leftovers = worthReporting.filter((one) => signalled.includes(one));
      const stubborn = survivorsOf(signalled);
      killAll(() => this.#find(stubborn));
      logLeftovers(leftovers, stubborn.length > 0 ? "SIGKILL" : "SIGTERM");
    }
    const dismissGuard = this.#dismissGuard;
    this.#dismissGuard = undefined;
    await dismissGuard?.();
    if (found.length > 0) await new Promise(setImmediate);
  }

  /** Ends them, and takes no later process for the job's. */
  async close(): Promise<void> {
    this.#isWatching = false;
    await this.end();
  }

  #find(known: LivingProcess[] = []): LivingProcess[] {
    const children = childrenOf(process.pid).filter((pid) => !this.#inherited.includes(pid));
    const marked = this.#dismissGuard ? markedWith(this.#mark, ownSession()) : [];
    return treesOf([...children, ...marked, ...known.map(({ pid }) => pid)]);
  }

  #onSpawn(options: SpawnOptions): void {
    if (!this.#isWatching) return;
    this.#startGuard();
    // The job may have given the process an environment of its own.
    if (!options.envPairs) return;
    const others = options.envPairs.filter((pair) => !pair.startsWith(pairOf("")));
    options.envPairs = [...others, pairOf(this.#mark, options.detached)];
  }

  #startGuard(): void {
    if (this.#dismissGuard || !this.#isWatching) return;
    // The guard is a process too, but not the job's.
    this.#isWatching = false;
    try {
      this.#dismissGuard = runIfWeDie([
        process.execPath,
        __filename,
        HELPER_FLAG.sweep,
        this.#mark,
        String(ownSession()),
      ]);
    } finally {
      this.#isWatching = true;
    }
  }
}

/** What the guard does once the job's own process has been killed. */
export function sweep(mark: string, session: number): void {
  killAll(() => treesOf(markedWith(mark, session)));
}

/** A daemon has left the job's session in order to stay. What the job itself started as `detached` is still the job's. */
function markedWith(mark: string, jobSession: number): number[] {
  const isMarked = ({ pid, session }: LivingProcess): boolean => {
    const pairs = readKernelFile(`/proc/${pid}/environ`).split("\0");
    return pairs.includes(pairOf(mark, true)) || (session === jobSession && pairs.includes(pairOf(mark)));
  };
  return livingProcesses()
    .filter(isMarked)
    .map(({ pid }) => pid);
}

function pairOf(mark: string, detached = false): string {
  return `${LOCAL_ENVIRONMENT.processMark}=${mark}${detached ? "-detached" : ""}`;
}

function ownSession(): number {
  return livingProcess(process.pid)?.session ?? 0;
}

/** Guards are spared: that of a run-job which the job started has work to do. */
function treesOf(roots: number[]): LivingProcess[] {
  return [...new Set(roots.flatMap(treeOf))].filter((pid) => !isGuard(pid)).flatMap((pid) => livingProcess(pid) ?? []);
}

/** Looks again after each round, since a process can start another just before it is killed. */
function killAll(find: () => LivingProcess[]): void {
  const killed = new Set<number>();
  for (let found = find(); found.length > 0; found = find().filter(({ pid }) => !killed.has(pid))) {
    const signalled = signalAll(found, "SIGKILL");
    if (signalled.length === 0) return;
    survivorsOf(signalled);
    for (const { pid } of found) killed.add(pid);
  }
}

/** Waits for them to end, and returns those that have not after the grace. */
function survivorsOf(processes: LivingProcess[]): LivingProcess[] {
  let left = processes;
  for (let waitedMs = 0; left.length > 0 && waitedMs < GRACE_MS; waitedMs += POLL_MS) {
    pause(POLL_MS);
    left = left.filter(({ pid }) => livingProcess(pid));
  }
  return left;
}

/** Returns those that got the signal. */
function signalAll(processes: LivingProcess[], signal: NodeJS.Signals): LivingProcess[] {
  return processes.filter(({ pid }) => {
    try {
      return process.kill(pid, signal);
    } catch {
      // It has ended meanwhile, or is another user's.
      return false;
    }
  });
}
