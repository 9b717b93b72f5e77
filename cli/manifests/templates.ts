import { isScalar, visit, type Document } from "yaml";
import { isOfOtherKind } from "./kinds.js";

/** Braces in these cannot be a script's own. */
const NEVER_SCRIPTS = ["name", "namespace", "schedule", "timeZone", "image", "serviceAccountName"];

/** The offset of a Helm template's action in a document, if it has one. */
export function templateActionIn(document: Document.Parsed, text: string): number | undefined {
  // Other kinds have templates of their own, as Argo's and Grafana's do.
  const isForeign = isOfOtherKind(document);
  let found: number | undefined;
  visit(document, {
    Map(_key, { range }) {
      if (range && text.startsWith("{{", range[0])) found ??= range[0];
    },
    Pair(_key, { key, value }) {
      const isSuspect = !isForeign && isScalar(key) && NEVER_SCRIPTS.includes(String(key.value)) && isScalar(value);
      if (isSuspect && String(value.value).includes("{{")) found ??= value.range?.[0];
    },
  });
  // An action on a line of its own breaks the YAML there.
  const [offset] = document.errors[0]?.pos ?? [];
  if (found !== undefined || offset === undefined) return found;
  return /^\s*\{\{/.test(text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset + 200)) ? offset : undefined;
}
