// Someone who follows the tutorial or a recipe on the test cluster, and compares what happens with the page.
import assert from "node:assert/strict";
import { mkdir, symlink } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { ROOT } from "../harness/paths.js";
import { REGISTRY } from "../harness/running.js";
import { api } from "./api.js";
import { CLI, folderWith, run, writeFiles } from "./cli.js";
import { awaitMails } from "./mailpit.js";
import { PATIENCE_MS } from "./patience.js";
import { Tenant } from "./tenant.js";
import { patternOf, squeezed, type Section, type Step } from "./walkthrough.js";

const review = await api.create("/apis/authentication.k8s.io/v1/selfsubjectreviews", {});

const offset = 14 - new Date().getUTCHours();
/** The pages' jobs are due at night or in the morning, so here none starts unasked. */
export const AFTERNOON_ZONE = `Etc/GMT${offset > 0 ? "-" : "+"}${Math.abs(offset)}`;

export class Reader {
  readonly production = new Tenant();
  readonly staging = new Tenant();
  private readonly mailsRead: string[] = [];
  private lastExitCode = 0;

  private constructor(
    readonly shop: Tenant,
    readonly folder: string,
  ) {}

  /** In a folder that stands for a clone, with the file that the tutorial asks for. */
  static async in(shop: Tenant) {
    const folder = await folderWith({ password: "secret" });
    for (const name of ["charts", "dist", "package.json"]) await symlink(join(ROOT, name), join(folder, name));
    return new Reader(shop, folder);
  }

  /** In place of the tutorial's first step. */
  async getCommand() {
    await mkdir(join(this.folder, "bin"));
    await symlink(CLI, join(this.folder, "bin/cronward"));
  }

  /** All that differs between the pages and what is carried out. */
  private localised(text: string) {
    const changes: [string | RegExp, string | ((found: string) => string)][] = [
      // Not carried out: `npm test` has done the first, the second takes Docker, and the tests' Secrets are in the third.
      [/^npm ci$/gm, ""],
      [/^npm run images -- registry.example.com\/platform$/gm, ""],
      [/^kubectl create namespace cronward$/gm, ""],
      // What is particular to a reader.
      [/\b(shop|staging|production)\b/g, (name) => this[name].namespace],
      ["prod-eu", "test"],
      ["ann@example.com", review.status.userInfo.username],
      ["@example.com", this.shop.address("")],
      ["registry.example.com/platform", REGISTRY],
      ["image: busybox", `image: ${process.env.BUSYBOX_IMAGE}`],
      ["Europe/Berlin", AFTERNOON_ZONE],
      // The test that installs wants a mail server that is down.
      ["mail.example.com", process.env.TEST_HOST],
      ["smtp.port=587", "smtp.port=1"],
      // The oldest Helm that the tutorial allows, and the patience that a crowded machine needs.
      [/^helm /gm, "helm3 "],
      [/^kubectl wait /gm, `kubectl wait --timeout=${PATIENCE_MS}ms `],
    ];
    return changes.reduce((result, [from, to]) => result.replaceAll(from, to), text);
  }

  async follow({ steps }: Section) {
    for (const step of steps) {
      if (step.kind === "file") await writeFiles(this.folder, { [step.name]: this.localised(step.text) });
      else if (step.kind === "mail") await this.readMail(step);
      else await this.carryOut(step);
    }
  }

  private async carryOut({ text, shown, mayFail }: Extract<Step, { kind: "command" }>) {
    const env = {
      ...process.env,
      PATH: `${join(this.folder, "bin")}${delimiter}${process.env.PATH}`,
      npm_config_prefix: this.folder,
      // Other tests are running what a build would rewrite.
      npm_config_ignore_scripts: "true",
      npm_config_offline: "true",
    };
    // The subshell sets `$?` as the command before left it.
    const script = `exec 2>&1; set -eo pipefail; (exit ${this.lastExitCode}) && :\n${this.localised(text)}`;
    const { code, stdout } = await run(["bash", "-c", script], { cwd: this.folder, env });
    this.lastExitCode = code;

    assert.ok(code === 0 || mayFail, `${text}\nended with ${code}:\n${stdout}`);
    if (shown !== undefined) this.compare(text, stdout, shown);
  }

  private async readMail({ to, shown }: Extract<Step, { kind: "mail" }>) {
    const address = this.localised(to);
    const count = this.mailsRead.filter((earlier) => earlier === address).length + 1;
    const { Subject, Text } = (await awaitMails(address, count))[count - 1];
    this.mailsRead.push(address);

    this.compare(`The mail to ${to}`, `Subject: ${Subject}\n${Text}`, shown);
  }

  private compare(what: string, output: string, shown: string) {
    // The pages say that they leave the waits out, and Kubernetes 1.29 cannot vouch for a name.
    const seen = squeezed(output.replace(/^(\S+: )?Waiting \(.*/gm, "").replaceAll(" (unverified)", ""));
    assert.ok(patternOf(this.localised(shown)).test(seen), `${what}\ngave:\n${output}\nThe page shows:\n${shown}`);
  }
}
