// What the CLI and the operator's log tell a tenant.
import assert from "node:assert/strict";
import { cronward } from "./cli.js";
import { leader, logOf } from "./operator.js";
import type { Tenant } from "./tenant.js";

export const ask = ({ namespace }: Tenant, ...args: string[]) => cronward([...args, "-n", namespace]);

/** What a command prints. It must succeed. */
export async function say(tenant: Tenant, ...args: string[]) {
  const { code, stdout, stderr } = await ask(tenant, ...args);
  assert.equal(code, 0, `cronward ${args.join(" ")} ended with ${code}: ${stderr}`);
  return stdout;
}

export const listed = async (tenant: Tenant) => JSON.parse((await ask(tenant, "list", "-ojson")).stdout);

/** Doctor's findings of these levels, one on each line. */
export async function diagnosis(tenant: Tenant, levels = ["problem"]) {
  return JSON.parse((await ask(tenant, "doctor", "-ojson")).stdout)
    .filter(({ level }) => levels.includes(level))
    .map(({ message }) => message)
    .join("\n");
}

export async function loggedAbout({ namespace }: Tenant) {
  const lines = await logOf(await leader());
  return JSON.stringify(lines.filter(({ scheduledJob }) => scheduledJob?.startsWith(`${namespace}/`)));
}
