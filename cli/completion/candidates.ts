// What may come next on a command line, read from the commands' own definitions.
import type { Command, Option } from "commander";
import { PATHS, type KubeObject, type ObjectList } from "../../kube/resources.js";
import { commandFirst } from "../command-first.js";
import { repeated } from "../flag-values.js";
import { flagAwaitingValue, type ClusterOptions } from "../options.js";
import { scheduledJobPaths } from "../../client/paths.js";

/** The shell waits for us. */
const PATIENCE_MS = 3000;

interface Position {
  command: Command;
  /** How many of its arguments have been given. */
  given: number;
  /** The flag whose value comes next. */
  pending?: Option;
  options: Record<string, unknown>;
}

/** The last word is the one being typed, and may be empty. */
export async function candidatesFor(program: Command, words: string[]): Promise<string[]> {
  // bash makes three words of --flag=value, and zsh one.
  const last = words.at(-1) === "=" ? "" : (words.at(-1) ?? "");
  const flag = /^--[\w-]+=/.exec(last)?.[0] ?? "";
  const typed = [...words.slice(0, -1), flag].flatMap((word) => word.split("=")).filter(Boolean);
  const earlier = commandFirst(program, typed);
  const all = await everythingAt(positionAfter(program, earlier), last.slice(flag.length)).catch(() => []);
  return all.map((candidate) => flag + candidate).filter((candidate) => candidate.startsWith(last));
}

function positionAfter(program: Command, words: string[]): Position {
  const position: Position = { command: program, given: 0, options: {} };
  for (const word of words) {
    const { command, pending } = position;
    const subcommand = command.commands.find((candidate) => candidate.name() === word);
    position.pending = undefined;
    if (pending) remember(position.options, pending, word);
    else if (word.startsWith("-")) position.pending = flagAwaitingValue(command, word);
    else if (subcommand) position.command = subcommand;
    else position.given++;
  }
  return position;
}

function remember(options: Position["options"], option: Option, word: string): void {
  const name = option.attributeName();
  options[name] = option.parseArg === repeated ? repeated(word, options[name] as string[] | undefined) : word;
}

async function everythingAt({ command, given, pending, options }: Position, typed: string): Promise<string[]> {
  const help = command.createHelp();
  const isOnCluster = command.options.some(({ long }) => long === "--context");
  if (pending) {
    const isNamespace = pending.long === "--namespace" && isOnCluster;
    return isNamespace ? namesOf("namespaces", options) : (pending.argChoices ?? []);
  }
  if (typed.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return help.visibleCommands(command).map((subcommand) => subcommand.name());
  const argument = command.registeredArguments[given];
  return argument?.name() === "name" && !argument.variadic && isOnCluster
    ? namesOf("jobs", options)
    : (argument?.argChoices ?? []);
}

async function namesOf(kind: "namespaces" | "jobs", options: ClusterOptions): Promise<string[]> {
  const { Cluster } = await import("../cluster/cluster.js");
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const { client, namespace } = new Cluster(options, signal);
  const path = kind === "jobs" ? scheduledJobPaths(namespace) : PATHS.namespaces();
  const { items } = await client.get<ObjectList<KubeObject>>(path, { signal });
  return items.map(({ metadata }) => metadata.name);
}
