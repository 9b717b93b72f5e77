// A machine that has moved its crontab to a ticker, with the means to hurt it.
import { renameSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { stringify } from "yaml";
import { API_VERSION, KIND } from "../../../../core/names.js";
import { floorTo, MINUTE, SECOND } from "../../../../core/time.js";
import { runIdOf } from "../../../../local/rules/run-id.js";
import { StateDirectory } from "../../../../local/store/state-directory.js";
import { tolerating } from "../../../../runner/files.js";
import { treeOf } from "../../../../runner/process-tree.js";
import { cronward } from "../../../support/cli.js";
import { PATIENCE, Project } from "../project.js";
import { smallDisk } from "../small-disk.js";

const CRONTAB = `# m h dom mon dow command
MAILTO=oncall@example.com
* * * * * sh ./work.sh 0.7 0
*/3 * * * * sh ./work.sh 0 3
`;

/** Each run writes what it did. Only a process that is alive holds a flock, so that shows an overlap. */
const WORK = `note() { echo "$1 $CRONWARD_RUN_ID" >> "$HOME/notes"; }
if [ -n "$3" ]; then exec 9> "$HOME/$3"; flock -n 9 || note overlap; fi
note begin; sleep "$1"; note end; exit "$2"
`;

const LEDGER = { script: "sh ./work.sh 0.4 0 ledger.lock", lockName: "ledger", emailOnFailure: ["oncall@example.com"] };
const SHARING_A_LOCK = {
  billing: { ...LEDGER, schedule: "*/2 * * * *", catchUp: "All" },
  report: { ...LEDGER, schedule: "*/3 * * * *", catchUp: "Latest" },
};

export class Server {
  readonly project = new Project({});
  readonly first = floorTo(MINUTE, Date.now());
  /** The latest minute that the clock has shown. */
  last = this.first;
  /** The minutes that the clock leapt over. */
  readonly leapt: number[] = [];
  /** The runs that were open when their processes were killed. */
  readonly hit = new Set<string>();

  disk: Awaited<ReturnType<typeof smallDisk>>;
  smtp: Awaited<ReturnType<Project["startMailServer"]>>;
  ticker: ReturnType<Project["start"]>;
  private readonly schedulers = [];

  async setUp() {
    const { project } = this;
    [this.disk, this.smtp] = [await smallDisk(), await project.startMailServer()];
    const imported = await cronward(["import", "--crontab", "-", "--time-zone", "UTC"], { input: CRONTAB });
    expect(imported.code).toBe(0);
    const written = Object.entries(SHARING_A_LOCK).map(([name, spec]) =>
      stringify({ apiVersion: API_VERSION, kind: KIND, metadata: { name }, spec }),
    );
    project.remove("jobs.ts");
    project.write("jobs.yaml", [imported.stdout, ...written].join("---\n"));
    project.write("work.sh", WORK);
    Object.assign(project.environment, {
      HOME: project.path,
      CRONWARD_STATE_DIR: this.disk.path,
      CLOCK_OFFSET_FILE: join(project.path, "clock"),
      NODE_OPTIONS: `--require "${fileURLToPath(new URL("clock.cjs", import.meta.url))}"`,
    });
    this.setClock(this.first);
    this.startTicker();
  }

  get records() {
    return Object.entries(new StateDirectory(this.disk.path).read().jobs);
  }

  /** What every scheduler has logged. */
  get said(): string {
    return this.schedulers.map(({ said }) => said()).join("");
  }

  setClock(minute: number) {
    // In whole seconds, so that a ticker's next look, at the full second, comes no later for it.
    this.project.write("clock.new", String(minute - floorTo(SECOND, Date.now())));
    renameSync(join(this.project.path, "clock.new"), join(this.project.path, "clock"));
    for (let time = this.last + MINUTE; time < minute; time += MINUTE) this.leapt.push(time);
    this.last = Math.max(this.last, minute);
  }

  start(...args: string[]) {
    this.schedulers.push(this.project.start(...args));
    return this.schedulers.at(-1);
  }

  startTicker() {
    this.ticker = this.start("ticker");
  }

  async endTicker(signal: NodeJS.Signals) {
    this.ticker.process.kill(signal);
    await this.ticker.finished;
  }

  /** Kills the ticker's descendants in one instant, as a power failure does. The ticker itself is left frozen. */
  async killRuns() {
    const frozen = new Set<number>();
    const signal = (pid: number, name: string) => tolerating(["ESRCH"], () => process.kill(pid, name));
    // A process may start another just before it freezes.
    for (let size = -1; size < frozen.size; await sleep(20)) {
      size = frozen.size;
      for (const pid of treeOf(this.ticker.process.pid)) if (signal(pid, "SIGSTOP")) frozen.add(pid);
    }
    for (const [id, { running }] of this.records) for (const run of running) this.hit.add(runIdOf(id, run));
    for (const pid of frozen) if (pid !== this.ticker.process.pid) signal(pid, "SIGKILL");
  }

  /** Until the latest minute is claimed, and its runs have ended. */
  async untilQuiet() {
    const isQuiet = ([, { watermark, waiting, running, requests }]) =>
      watermark >= this.last && waiting.length + running.length === 0 && !requests;
    await expect.poll(() => this.records.filter(isQuiet), PATIENCE).toHaveLength(4);
  }
}
