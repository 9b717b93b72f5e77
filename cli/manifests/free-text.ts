// The places in a manifest where any text is valid, so that no character in it can be called a mistake.
import { isPair, isScalar, isSeq } from "yaml";

/** A path has a line for each key, and a "-" for each list. A key may hold dots and slashes itself. */
const FREE_VALUE = /\n((env|httpHeaders)\n-\nvalue|(days|except)\n-\nname|(args|command)\n-|script|annotations\n.*)$/;

/** Within these, keys are free too. The last two come with a dump, and are dropped. */
const FREE_TREE = /\n(payload|status|managedFields)(\n|$)/;

/** `ancestors` are a scalar's, from the document down. */
export function isFreeText(ancestors: readonly unknown[], isKey: boolean): boolean {
  const path = (isKey ? ancestors.slice(0, -1) : ancestors).map(stepOf).join("");
  return FREE_TREE.test(path) || (!isKey && FREE_VALUE.test(path));
}

function stepOf(node: unknown): string {
  if (isSeq(node)) return "\n-";
  return isPair(node) && isScalar(node.key) ? `\n${node.key.source}` : "";
}
