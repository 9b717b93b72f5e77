// pino runs a transport in a worker thread, which loads files from node_modules. The rest of pino works in a bundle.
import type { Metafile, Plugin } from "esbuild";
import { NeedsImageError } from "./needs-image.js";
import type { Finding, Search } from "./search.js";

const TRANSPORTS = /node_modules\/pino\/lib\/transport\.js$/;
const CAUSE = "a pino transport, which loads files in a worker thread, and a bundle holds only code";

const TRANSPORT_CALL = /\b(?:import_)?pino\d*(?:\.default|\.pino)?\.transport\)?\(/;
/** A key or a variable of that name, and how its value starts. A shorthand key has none. */
const OPTION = /(?<![\w$"'])(transport)(?:(?::| =) (\{|[\w$]+)|(?=,| \}|$))/;
/** Code that ends directly inside the options of `pino(…)`. */
const IN_PINO_OPTIONS = /\b(?:import_)?pino\d*(?:\.default|\.pino)?\)?\(\{[^{}]*$/;
const NAMES_TARGET = /\b(?:targets?|pipeline)\b/;
/** Starts code that may never run: a function, a class or a loop. */
const DEFERRAL = /=>|\) \{$|\bclass\b/;
const EXECUTE = /\bexecute(?:\(.*\) \{$|: .*(?:=>|\) \{$))/;
const CONDITION = / [?:] | && | \|\| | \?\? |\b(?:if|else|switch|try)\b/;

/** Leaves the code for transports out, so that a use which the build does not see still fails with the cause. */
export const withoutPinoTransports: Plugin = {
  name: "without-pino-transports",
  setup(build) {
    const message = JSON.stringify(`This job uses ${CAUSE}. Log to standard output, or ship it in an image.`);
    build.onLoad({ filter: TRANSPORTS }, () => ({
      contents: `module.exports = () => { throw new Error(${message}); };`,
    }));
  },
};

/** Refuses only what is sure to fail. Many projects have a transport on a laptop alone, and the word has other uses. */
export function checkPinoTransports(search: Search, { inputs }: Metafile): string[] {
  if (!Object.keys(inputs).some((file) => TRANSPORTS.test(file))) return [];
  const calls = search(TRANSPORT_CALL).filter(({ dependency }) => !dependency);
  const options = search(OPTION).filter((option) => !option.dependency && mayBeTransport(option));

  const sure = [...calls, ...options.filter((option) => isPassedToPino(option) && isObject(option))].find(isReached);
  if (sure) throw new NeedsImageError(`${sure.place} uses ${CAUSE}`);
  const places = new Set([...calls, ...options].map(({ place }) => place));
  return [...places].map((place) => `${place} may use ${CAUSE}; if it does so in a pod, it needs an image`);
}

function mayBeTransport(option: Finding): boolean {
  const [text, , value] = option.match;
  if (value === "void" || value === "null" || value === "false") return false;
  if (isPassedToPino(option)) return true;
  if (value === undefined) return false;
  const isProperty = text.includes(":") || option.match.input[option.match.index - 1] === ".";
  return (isProperty && value !== "{") || NAMES_TARGET.test(statementOf(option));
}

function isPassedToPino({ match, lines, index }: Finding): boolean {
  const before = match.input.slice(0, match.index);
  if (before.trim() !== "") return IN_PINO_OPTIONS.test(before) && /[{,] $/.test(before);
  const opening = lines.findLast((line, other) => other < index && depthOf(line) < before.length);
  return IN_PINO_OPTIONS.test(opening ?? "");
}

/** Whether the option's value is a literal, or a variable of the module that holds one for good. */
function isObject({ match, lines }: Finding): boolean {
  const [text, key, value = key] = match;
  if (value === "{") return true;
  if (!/^(?:,| \}|$)/.test(match.input.slice(match.index + text.length))) return false;
  const assignments = lines.filter((line) => line.includes(` ${value} = `));
  return assignments.length === 1 && assignments[0]!.startsWith(`var ${value} = {`);
}

// esbuild indents its output regularly, so the indentation tells what stands inside what.
const depthOf = (line: string): number => line.search(/\S|$/);

function statementOf({ lines, index }: Pick<Finding, "lines" | "index">): string {
  const end = lines.findIndex((line, other) => other > index && depthOf(line) <= depthOf(lines[index]!));
  return lines.slice(index, end).join("\n");
}

/** Whether loading the module, or a job's `execute`, gets there under no condition. */
function isReached({ lines, index }: Finding): boolean {
  let depth = Infinity;
  for (let above = index; above >= 0 && depth > 0; above--) {
    const line = lines[above]!;
    // An earlier `return` may skip the use as well.
    if (depthOf(line) === depth && /^\s*if\b/.test(line) && /\breturn\b/.test(statementOf({ lines, index: above }))) {
      return false;
    }
    if (depthOf(line) >= depth) continue;
    if (CONDITION.test(line)) return false;
    if (EXECUTE.test(line)) return true;
    if (DEFERRAL.test(line)) return false;
    depth = depthOf(line);
  }
  return true;
}
