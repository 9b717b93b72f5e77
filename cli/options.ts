// The flags that several commands share. This is loaded for every command, so it imports no library but commander.
import { InvalidArgumentError, Option, type Command } from "commander";
import { isValidName } from "../core/job-options.js";
import type { Verdict } from "../core/resource/status.js";
import type { WrittenTime } from "../core/written-time.js";
import type { LoginFlags } from "../kube/login/access.js";
import { duration, jsonValue, positiveInteger, repeated, writtenTime } from "./flag-values.js";

export interface ClusterOptions extends LoginFlags {
  namespace?: string;
  allNamespaces?: boolean;
}

export interface OutputOptions {
  output?: "json" | "yaml";
}

export function withClusterOptions(command: Command): Command {
  return command
    .option("-n, --namespace <name>", "the namespace (default: the context's)", namespaceName)
    .option("--context <name>", "the kubeconfig's context")
    .option("--kubeconfig <file>", "the kubeconfig (default: $KUBECONFIG, or ~/.kube/config)")
    .option("--as <user>", "the user to act as")
    .option("--as-group <group>", "a group to act as; may be repeated", repeated)
    .option("--as-uid <uid>", "the UID to act as");
}

/** An empty one, as from a variable that is not set, would mean every namespace to the API server. */
function namespaceName(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("Give a namespace, or leave the flag out.");
  return text;
}

/** The command's flag that a word names, if the next word is its value. */
export function flagAwaitingValue({ options }: Command, word: string): Option | undefined {
  return options.find(({ long, short, required }) => required && [long, short].includes(word));
}

export interface InstallationOptions extends ClusterOptions {
  operatorNamespace?: string;
}

export const operatorNamespaceOption = (): Option =>
  new Option("--operator-namespace <name>", "where the chart is installed (default: found by its label)");

export interface ArchiveOptions extends InstallationOptions {
  serviceAccount?: { namespace?: string; name: string };
}

/** With none of these, `history NAME` reads only the job's status. */
export const ARCHIVE_FLAGS = [
  "since",
  "until",
  "verdict",
  "actions",
  "byDay",
  "serviceAccount",
  "operatorNamespace",
] as const;

export function withArchiveOptions(command: Command): Command {
  return command
    .option(
      "--service-account <name>",
      "read the archive with the rights of this account, or of NAMESPACE/NAME (default: the chart's cronward-reader)",
      accountName,
    )
    .addOption(operatorNamespaceOption());
}

function accountName(text: string): ArchiveOptions["serviceAccount"] {
  const [, namespace, name = ""] = /^(?:([^/]+)\/)?([^/]+)$/.exec(text) ?? [];
  if (![namespace ?? name, name].every(isValidName)) {
    throw new InvalidArgumentError("Give a service account as NAME or NAMESPACE/NAME.");
  }
  return { namespace, name };
}

export const allNamespacesOption = (): Option => new Option("-A, --all-namespaces", "every namespace");

export interface SelectorOptions {
  selector?: string;
}

export const selectorOption = (what = "jobs"): Option =>
  new Option("-l, --selector <labels>", `only the ${what} with these labels, such as team=billing`).argParser(selector);

/** An empty one, as from a variable that is not set, would match every job. Several must all match. */
function selector(text: string, earlier: string | undefined): string {
  if (text.trim() === "") throw new InvalidArgumentError("Give a selector, such as team=billing.");
  return earlier ? `${earlier},${text}` : text;
}

export const outputOption = (): Option =>
  new Option("-o, --output <format>", "print data instead of a table").choices(["json", "yaml"]);

export const listOutputOption = (): Option =>
  new Option("-o, --output <format>", "print data, or with wide also the zone and the lock").choices([
    "json",
    "yaml",
    "wide",
  ]);

export const jobsFileOption = (): Option => new Option("--jobs <file>", "the jobs file").default("jobs.ts");

/** Spelled out, since the schema's library is slow to load. */
const VERDICTS: Verdict[] = ["Succeeded", "Failed", "Skipped", "Missed", "Unknown"];

export const verdictOption = (): Option =>
  new Option("--verdict <verdicts>", "only these, joined by commas").choices(VERDICTS).argParser(verdicts);

function verdicts(text: string, earlier: Verdict[] = []): Verdict[] {
  const named = text.split(",").map((word) => {
    const verdict = VERDICTS.find((known) => known.toLowerCase() === word.trim().toLowerCase());
    if (!verdict) throw new InvalidArgumentError(`Give one or more of ${VERDICTS.join(", ")}.`);
    return verdict;
  });
  return [...new Set([...earlier, ...named])];
}

/** When a pause or a silence ends. */
export interface EndOptions {
  for?: number;
  until?: WrittenTime;
}

export function withEndOptions(command: Command): Command {
  return command
    .addOption(new Option("--for <duration>", "how long, such as 30m, 2h or 7d").argParser(duration).conflicts("until"))
    .option(
      "--until <time>",
      "when it ends; without an offset, in the job's zone; a date includes that day",
      writtenTime,
    );
}

export const onlyOption = (): Option => new Option("--only", "do not carry on to the jobs that run after it");

export const payloadOption = (): Option =>
  new Option("--payload <json>", "the payload for this run").argParser(jsonValue);

export const timeoutOption = (): Option =>
  new Option("--timeout <seconds>", "how long to wait").argParser(positiveInteger).default(120);

export const clearOption = (): Option =>
  new Option("--clear", "end the silence now").conflicts(["for", "until", "reason"]);

export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
