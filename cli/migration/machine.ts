// What a crontab leaves to the machine that it runs on.
import { readFile } from "node:fs/promises";
import { Zone } from "../../core/calendar/zone.js";
import { attempt, InputError } from "../../core/errors.js";

export function machineZone(): string {
  // Intl has no name for a zone that is given as an offset or a rule.
  const name = Intl.DateTimeFormat().resolvedOptions().timeZone as string | undefined;
  const zone = attempt(() => Zone.named(name ?? ""));
  if (zone instanceof InputError)
    throw new InputError("This machine's zone has no IANA name. Give one with --time-zone.");
  return zone.name;
}

export async function machineAccounts(): Promise<Set<string>> {
  return new Set((await readFile("/etc/passwd", "utf8")).match(/^[^#:\n]+(?=:)/gm));
}
