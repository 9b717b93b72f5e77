import { spawn, type ChildProcess, type StdioOptions } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { API_VERSION, KIND } from "../../../core/names.js";
import { CLI, inheritedEnvironment } from "../../support/cli.js";
import { newFolder } from "../../support/folders.js";
import { startSmtpServer, type TestSmtpServer } from "../../support/smtp.js";
import { Chains } from "../../../local/rules/chains.js";
import { firstRecord } from "../../../local/rules/claim.js";
import { localJobOfManifest } from "../../../local/rules/job.js";
import { linkJobs } from "../../../local/rules/link.js";
import { emptyState, type State } from "../../../local/rules/state.js";
import { floorTo, MINUTE } from "../../../core/time.js";

export const PATIENCE = { timeout: 30_000 };

/** A line of shell that waits until the test removes the file `hold`. */
export const HOLD = "while [ -e hold ]; do sleep 0.05; done";

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface TestJob {
  /** Calls on the job's configuration, such as `.retries(1)`. */
  configure?: string;
  /** The body of `execute(context)`. It can call `note(line)`, and `await untilAborted(context.signal)`. */
  execute?: string;
}

/** A folder with a jobs file. Each job has one occurrence that is due, and no other for an hour. */
export class Project {
  readonly path = newFolder();
  /** Already past. A scheduler treats the current minute differently, and that may end at any moment of a test. */
  readonly minute = floorTo(MINUTE, Date.now()) - MINUTE;
  readonly schedule = `${new Date(this.minute).getUTCMinutes()} * * * *`;
  environment: NodeJS.ProcessEnv = {};
  /** The release that runs the next command. */
  cli = CLI;

  constructor(jobs: Record<string, TestJob>) {
    // This also ends a job that still waits for `hold` to go.
    onTestFinished(() => rmSync(this.path, { recursive: true, force: true }));
    const entries = Object.entries(jobs).map(
      ([name, { configure = "", execute = "" }]) => `{
        name: "${name}",
        configure(job) { job.cron("${this.schedule}")${configure}; },
        async execute(context) { note("${name}"); ${execute} },
      }`,
    );
    this.write(
      "jobs.ts",
      `import { appendFileSync } from "node:fs";
      const note = (line: string) => appendFileSync("notes", line + "\\n");
      const untilAborted = (signal: AbortSignal) => new Promise((_, reject) => {
        setInterval(() => {}, 1000);
        signal.addEventListener("abort", () => reject(signal.reason));
        note("waiting");
      });
      export default [${entries.join(",")}];`,
    );
    mkdirSync(join(this.path, "var"));
    this.lastSeen(Object.keys(jobs), this.minute - MINUTE);
  }

  /** Writes the state of a scheduler that last looked at this time. */
  lastSeen(names: string[], watermark: number): void {
    const timing = { schedule: this.schedule, timeZone: "UTC" };
    const record = { watermark, timing, waiting: [], queuedAt: watermark, running: [], runs: [] };
    const jobs = Object.fromEntries(names.map((name) => [name, record]));
    this.write("var/state.json", JSON.stringify({ version: 1, pauses: [], jobs }));
  }

  write(file: string, content: string): void {
    writeFileSync(join(this.path, file), content);
  }

  remove(file: string): void {
    rmSync(join(this.path, file));
  }

  read(file: string): string {
    return readFileSync(join(this.path, file), "utf8");
  }

  get notes(): string[] {
    return existsSync(join(this.path, "notes")) ? this.read("notes").trimEnd().split("\n") : [];
  }

  get state(): State {
    return JSON.parse(this.read("var/state.json"));
  }

  /** Replaces the jobs file with ScheduledJobs, which are due as the others are. */
  writeManifests(specs: Record<string, object>): void {
    rmSync(join(this.path, "jobs.ts"), { force: true });
    this.write(
      "jobs.yaml",
      this.manifestsOf(specs)
        .map((manifest) => stringify(manifest))
        .join("---\n"),
    );
  }

  private manifestsOf(specs: Record<string, object>) {
    return Object.entries(specs).map(([name, spec]) => ({
      apiVersion: API_VERSION,
      kind: KIND,
      metadata: { name },
      spec: { ...(!("after" in spec) && { schedule: this.schedule }), ...spec },
    }));
  }

  /** The state is that of a scheduler that met these very jobs as their occurrence began. */
  static ofManifests(specs: Record<string, object>): Project {
    const project = new Project({});
    project.writeManifests(specs);
    const jobs = linkJobs(project.manifestsOf(specs).map(localJobOfManifest));
    const records = Object.fromEntries(jobs.map((job) => [job.id, firstRecord(job, project.minute)]));
    const state = { ...emptyState(), jobs: records };
    // This enrols the steps in their chains.
    new Chains(state, jobs, project.minute, {});
    project.write("var/state.json", JSON.stringify(state));
    return project;
  }

  async startMailServer(options = {}): Promise<TestSmtpServer> {
    const server = await startSmtpServer(options);
    onTestFinished(() => server.close());
    Object.assign(this.environment, {
      SMTP_URL: `smtp://${server.host}:${server.port}`,
      SMTP_FROM: "jobs@example.com",
    });
    return server;
  }

  spawn(args: string[], stdio: StdioOptions = "pipe"): ChildProcess {
    const env = { ...inheritedEnvironment(), SMTP_URL: "", ...this.environment };
    const child = spawn(process.execPath, [this.cli, "local", ...args], { cwd: this.path, env, stdio });
    // It may write as it ends, so the folder is removed only afterwards.
    onTestFinished(async () => {
      if (child.kill("SIGINT")) await once(child, "exit");
    }, PATIENCE.timeout);
    return child;
  }

  start(...args: string[]): { process: ChildProcess; finished: Promise<Finished>; said: () => string } {
    const child = this.spawn(args);
    let stderr = "";
    child.stderr.on("data", (chunk) => (stderr += chunk));
    const finished = Promise.all([once(child, "close"), text(child.stdout)]);
    return {
      process: child,
      finished: finished.then(([[code], stdout]) => ({ code, stdout, stderr })),
      said: () => stderr,
    };
  }

  local(...args: string[]): Promise<Finished> {
    return this.start(...args).finished;
  }

  async history(name: string) {
    return JSON.parse((await this.local("history", name, "-o", "json")).stdout);
  }
}
