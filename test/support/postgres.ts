// A real PostgreSQL to throw away.
import { spawn, type ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { appendFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { run } from "../harness/commands.js";
import { postgresPrograms } from "../harness/tools.js";
import { certificateFor } from "./certificate.js";
import { newFolder } from "./folders.js";
import { freePort } from "./ports.js";

export interface PostgresOptions {
  /** Where it listens. */
  host?: string;
  port?: number;
  /** Holds its data and its log. By default a new temporary one. */
  folder?: string;
  /** Offers TLS, with a certificate for `host` that is its own authority. */
  tls?: boolean;
  /** Gives it a real file system of 2 MB at `small` in its folder. Only it sees that, and each start empties it. */
  hasSmallDisk?: boolean;
  /** For postgresql.conf. Without `fsync: "on"`, what is committed survives a kill, but no power failure. */
  settings?: Record<string, string>;
}

export const SUPERUSER = "postgres";
export const PASSWORD = "sesame-for-tests";

/**
 * PostgreSQL refuses to run as root, and no other user can read root's cache. In a user namespace root goes by another
 * id and has no capabilities, yet still owns its files. unshare replaces itself, so the process is PostgreSQL's own.
 */
const AS_NOBODY = ["unshare", "--user", "--map-user=65534", "--map-group=65534"];
const NOT_AS_ROOT = process.getuid?.() === 0 ? AS_NOBODY : [];

const withSmallDisk = (path: string) => [
  ...["unshare", "--map-root-user", "--mount", "sh", "-ec"],
  ...['mkdir -p "$0"; mount -t tmpfs -o size=2m tmpfs "$0"; exec "$@"', path, ...AS_NOBODY],
];

/** Makes a server's files, and gives the command that runs it in the foreground. */
export async function preparePostgres(
  options: PostgresOptions & { host: string; port: number; folder: string },
): Promise<{ command: string[]; certificate?: string }> {
  const { host, port, folder, tls, hasSmallDisk, settings } = options;
  const programs = await postgresPrograms();
  const [data, passwordFile] = [join(folder, "data"), join(folder, "password")];
  await mkdir(folder, { recursive: true });
  await writeFile(passwordFile, PASSWORD);
  await run([
    ...[...NOT_AS_ROOT, join(programs, "initdb"), "--pgdata", data, "--username", SUPERUSER, "--pwfile", passwordFile],
    // Few iterations make a login cheap.
    ...["--auth=scram-sha-256", "--set=scram_iterations=16", "--encoding=UTF8", "--no-locale", "--no-sync"],
  ]);
  const keys = tls ? certificateFor(host) : undefined;
  if (keys) await writeFile(join(data, "server.key"), keys.key, { mode: 0o600 });
  if (keys) await writeFile(join(data, "server.crt"), keys.cert);
  const all = {
    ...{ listen_addresses: host, port, unix_socket_directories: "", ssl: tls ? "on" : "off", fsync: "off" },
    // Files in its own folder, which a kill cannot leave behind in /dev/shm.
    dynamic_shared_memory_type: "mmap",
    ...settings,
  };
  const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
  await appendFile(join(data, "postgresql.conf"), lines.join(""));
  await appendFile(join(data, "pg_hba.conf"), "host all all all scram-sha-256\n");
  const launcher = hasSmallDisk ? withSmallDisk(join(folder, "small")) : NOT_AS_ROOT;
  return { command: [...launcher, join(programs, "postgres"), "-D", data], certificate: keys?.cert };
}

export async function startPostgres(options: PostgresOptions = {}): Promise<Postgres> {
  const { host = "127.0.0.1", port = await freePort(host) } = options;
  const folder = options.folder ?? newFolder();
  const { command, certificate } = await preparePostgres({ ...options, host, port, folder });
  const server = new Postgres(command, host, port, folder, certificate);
  await server.start();
  return server;
}

/** Runs SQL on a connection of its own, and gives the rows of the last statement. */
export async function queryAt(url: string, sql: string, values?: unknown[]): Promise<pg.QueryResultRow[]> {
  const client = new pg.Client({ connectionString: url, ssl: false });
  // The statement that is under way rejects with the same error.
  client.on("error", () => {});
  await client.connect();
  try {
    return [await client.query(sql, values)].flat().at(-1)!.rows;
  } finally {
    await client.end();
  }
}

export class Postgres {
  private process?: ChildProcess;
  private readonly stopWithUs = () => this.process?.kill("SIGQUIT");

  constructor(
    private readonly command: string[],
    readonly host: string,
    readonly port: number,
    readonly folder: string,
    /** With `tls`, what goes in ca.crt. */
    readonly certificate?: string,
  ) {}

  url(database = "postgres"): string {
    return `postgres://${SUPERUSER}:${PASSWORD}@${this.host}:${this.port}/${database}`;
  }

  query(sql: string, values?: unknown[]) {
    return queryAt(this.url(), sql, values);
  }

  /** Gives its URL. */
  async createDatabase(name = `test_${randomUUID().replaceAll("-", "")}`): Promise<string> {
    await this.query(`CREATE DATABASE ${name} STRATEGY file_copy`);
    return this.url(name);
  }

  /** Resolves once it answers. After a kill it recovers first. */
  async start(): Promise<void> {
    const logFile = join(this.folder, "log");
    const giveUpAt = Date.now() + 60_000;
    for (;;) {
      // It refuses to start while a process of the killed server is left.
      if (!this.isRunning) this.spawn(logFile);
      try {
        return void (await this.query("SELECT"));
      } catch (error) {
        const hasGivenUp = Date.now() > giveUpAt;
        if (hasGivenUp)
          throw new Error(`PostgreSQL did not start:\n${await readFile(logFile, "utf8")}`, { cause: error });
      }
      await sleep(25);
    }
  }

  /** Ends the sessions, and shuts down in good order. */
  stop(): Promise<void> {
    return this.end("SIGINT");
  }

  /** Ends every process at once, with no goodbye and no checkpoint. */
  async kill(): Promise<void> {
    if (!this.isRunning) return;
    const { pid } = this.process!;
    // Each child has a process group of its own. Stopped, the server makes no more of them, and reaps none.
    this.process!.kill("SIGSTOP");
    const children = await run(["sh", "-c", 'pgrep -P "$0" || [ $? = 1 ]', String(pid)]);
    for (const child of children.split("\n").filter(Boolean)) process.kill(Number(child), "SIGKILL");
    await this.end("SIGKILL");
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Ends it, and deletes its folder. */
  async remove(): Promise<void> {
    await this.end("SIGQUIT");
    await rm(this.folder, { recursive: true, force: true });
  }

  private get isRunning(): boolean {
    return this.process?.exitCode === null && this.process.signalCode === null;
  }

  private spawn(logFile: string): void {
    const log = openSync(logFile, "a");
    this.process = spawn(this.command[0], this.command.slice(1), { stdio: ["ignore", log, log] });
    closeSync(log);
    process.once("exit", this.stopWithUs);
    this.process.once("exit", () => process.off("exit", this.stopWithUs));
  }

  private async end(signal: NodeJS.Signals): Promise<void> {
    if (!this.isRunning) return;
    this.process!.kill(signal);
    await once(this.process!, "exit");
  }
}
