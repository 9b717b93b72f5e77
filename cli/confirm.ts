import { createInterface } from "node:readline/promises";
import { byWhom } from "../core/authors.js";
import { plainLine } from "../core/plain-text.js";
import { InputError } from "../core/errors.js";
import type { Run } from "../core/resource/status.js";

export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Anything but a yes is a no, the end of the input included. */
export async function confirm(question: string): Promise<boolean> {
  process.stderr.write(`${plainLine(question)} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const first = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return !first.done && /^y(es)?$/i.test(first.value.trim());
}

/** Every reader of an alert has its rerun command, and the second to paste it would do the work twice. */
export async function confirmRerun(runs: Run[] = [], scheduledTime: string): Promise<void> {
  const newest = runs.find((run) => run.scheduledTime === scheduledTime);
  if (newest?.verdict !== "Succeeded" || !canAsk()) return;
  const when = newest.trigger === "Rerun" ? ` in a rerun${byWhom(newest.by)}` : "";
  if (!(await confirm(`That occurrence has succeeded${when}. Run it again?`)))
    throw new InputError("Nothing is rerun.");
}
