// What the demo shows where there is no cluster. It needs nothing but Node.
import { readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quote } from "shell-quote";
import { LOCAL_ENVIRONMENT, RUN_ENVIRONMENT } from "../../core/runner-contract.js";
import { buildBundles } from "../../scripts/build/bundles.js";
import { runAttached } from "../harness/commands.js";
import { Interruption } from "../harness/interruption.js";
import { ROOT } from "../harness/paths.js";
import { CLI } from "../support/cli.js";
import { startSmtpServer, type TestSmtpServer } from "../support/smtp.js";
import { ADDRESSES, CHAIN, say, showMail } from "./narration.js";

const JOBS_FILE = "examples/local-jobs.ts";

export async function tourLocalMode(): Promise<void> {
  await buildBundles();
  const interruption = new Interruption();
  const stateDirectory = await mkdtemp(join(tmpdir(), "cronward-demo-"));
  const smtp = await startSmtpServer();
  try {
    await interruption.guard(() => tour(stateDirectory, smtp));
  } finally {
    await smtp.close();
    await rm(stateDirectory, { recursive: true, force: true });
    interruption.release();
  }
}

function cat(file: string): void {
  console.log(`$ cat ${file}\n${readFileSync(join(ROOT, file), "utf8").trimEnd()}`);
}

async function tour(stateDirectory: string, smtp: TestSmtpServer): Promise<void> {
  const settings = {
    [RUN_ENVIRONMENT.jobsFile]: JOBS_FILE,
    [LOCAL_ENVIRONMENT.stateDirectory]: stateDirectory,
    SMTP_URL: `smtp://${smtp.host}:${smtp.port}`,
    SMTP_FROM: "cronward@example.com",
  };
  async function local(...args: string[]): Promise<void> {
    console.log(`$ cronward local ${quote(args)}`);
    const env = { ...process.env, ...settings };
    const code = await runAttached([process.execPath, CLI, "local", ...args], { cwd: ROOT, env });
    if (code !== 0) throw new Error(`cronward local ${args[0]} exited with ${code}.`);
  }

  say("Two jobs: one succeeds, and one fails. A shop's jobs join them.");
  for (const file of [JOBS_FILE, "examples/shop/jobs.ts"]) cat(file);

  say("Mail goes to an SMTP server that the demo has started on this machine.");
  for (const [name, value] of Object.entries(settings)) console.log(`$ export ${name}=${value}`);

  say("Each job that is due runs in a process of its own, and gets a verdict.");
  await local("run");
  await local("list");

  for (const address of ADDRESSES) {
    const mail = smtp.mails.findLast(({ recipients }) => recipients.includes(address));
    if (!mail) throw new Error(`No mail came for ${address}.`);
    showMail(address, mail.subject, mail.text);
  }

  say("One command pauses every job.");
  await local("toggle", "disable", "--reason", "database migration");
  await local("run");
  await local("list");

  say("Another resumes them, with no run for the minutes in between.");
  await local("toggle", "enable");
  await local("list");

  say(CHAIN.story);
  cat(CHAIN.file);
  const chain = ["--jobs", CHAIN.file, "--state-dir", join(stateDirectory, "chain")];
  await local("trigger", CHAIN.head, ...chain);
  await local("describe", CHAIN.head, ...chain);
}
