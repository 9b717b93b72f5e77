// pino runs a transport in a worker thread, which loads files from node_modules. The rest of pino works in a bundle.
import type { Metafile, Plugin } from "esbuild";
import { NeedsImageError } from "./needs-image.js";
import type { Finding, Search } from "./search.js";

const TRANSPORTS = /node_modules\/pino\/lib\/transport\.js$/;
const CAUSE = "a pino transport, which loads files in a worker thread, and a bundle holds only code";

/** A call of `pino.transport`, or the option of that name. */
const USE = /pino\d*(?:\.default)?\.transport\)?\(|\btransport(?::| =) /i;
const NAMES_TARGET = /\b(?:targets?|pipeline)\b/;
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

/** A transport under a condition gets only a warning: many projects have one on a laptop alone. */
export function checkPinoTransports(search: Search, { inputs }: Metafile): string[] {
  if (!Object.keys(inputs).some((file) => TRANSPORTS.test(file))) return [];
  return search(USE)
    .filter((use) => !use.dependency && (use.match[0].endsWith("(") || NAMES_TARGET.test(statementOf(use))))
    .map((use) => {
      if (!isConditional(use)) throw new NeedsImageError(`${use.place} uses ${CAUSE}`);
      return `${use.place} may use ${CAUSE}; if it does so in a pod, it needs an image`;
    });
}

// esbuild indents its output regularly, so the indentation tells what stands inside what.
const depthOf = (line: string): number => line.search(/\S|$/);

function statementOf({ lines, index }: Pick<Finding, "lines" | "index">): string {
  const end = lines.findIndex((line, other) => other > index && depthOf(line) <= depthOf(lines[index]!));
  return lines.slice(index, end).join("\n");
}

function isConditional({ lines, index }: Finding): boolean {
  let depth = Infinity;
  for (let above = index; above >= 0 && depth > 0; above--) {
    const line = lines[above]!;
    // An earlier `return` may skip the use as well.
    if (depthOf(line) === depth && /^\s*if\b/.test(line) && /\breturn\b/.test(statementOf({ lines, index: above }))) {
      return true;
    }
    if (depthOf(line) >= depth) continue;
    if (CONDITION.test(line)) return true;
    depth = depthOf(line);
  }
  return false;
}
