// The flags that several commands share. This is loaded for every command, so it imports only commander.
import { InvalidArgumentError, Option, type Command } from "commander";
import type { LoginFlags } from "../kube/login/access.js";

export interface ClusterOptions extends LoginFlags {
  namespace?: string;
  allNamespaces?: boolean;
}

export interface OutputOptions {
  output?: "json" | "yaml";
}

export function withClusterOptions(command: Command): Command {
  return command
    .option("-n, --namespace <name>", "the namespace (default: the context's)")
    .option("--context <name>", "the kubeconfig's context")
    .option("--kubeconfig <file>", "the kubeconfig (default: $KUBECONFIG, or ~/.kube/config)")
    .option("--as <user>", "the user to act as")
    .option("--as-group <group>", "a group to act as; may be repeated", repeated)
    .option("--as-uid <uid>", "the UID to act as");
}

/** The command's flag that a word names, if the next word is its value. */
export function flagAwaitingValue({ options }: Command, word: string): Option | undefined {
  return options.find(({ long, short, required }) => required && [long, short].includes(word));
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export interface InstallationOptions extends ClusterOptions {
  operatorNamespace?: string;
}

export const operatorNamespaceOption = (): Option =>
  new Option("--operator-namespace <name>", "where the chart is installed (default: found by its label)");

export const allNamespacesOption = (): Option => new Option("-A, --all-namespaces", "every namespace");

export const outputOption = (): Option =>
  new Option("-o, --output <format>", "print data instead of a table").choices(["json", "yaml"]);

export const jobsFileOption = (): Option => new Option("--jobs <file>", "the jobs file").default("jobs.ts");

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number, such as 0 or 60.");
  return Number(text);
}

export function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a number up to 65535.");
  return Number(text);
}

/** A time as it was typed. Only an instant has an offset: the others are read in the job's zone. */
export interface WrittenTime {
  form: "instant" | "wallTime" | "date";
  asUtc: number;
}

export function writtenTime(text: string): WrittenTime {
  const [, day, clock, offset] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/i.exec(text) ?? [];
  if (!day) {
    throw new InvalidArgumentError("Give a date or a time, such as 2027-01-31, 2027-01-31T08:00 or 2027-01-31T08:00Z.");
  }
  // Date takes the 31st of February for a day in March.
  if (!new Date(day).toJSON()?.startsWith(day)) throw new InvalidArgumentError(`There is no day ${day}.`);
  const asUtc = Date.parse(`${day}T${clock ?? "00:00"}${offset?.toUpperCase() ?? "Z"}`);
  if (Number.isNaN(asUtc)) throw new InvalidArgumentError(`There is no time ${clock}${offset ?? ""}.`);
  return { form: offset ? "instant" : clock ? "wallTime" : "date", asUtc };
}

export function jsonValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`Give JSON, such as '{"day": "monday"}'.`);
  }
}

export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
