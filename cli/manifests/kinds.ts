// Tells an object of another kind, which is passed over, from one of ours that is misspelt.
import { distance } from "fastest-levenshtein";
import { isMap, type Document } from "yaml";
import { GROUP, KIND } from "../../core/names.js";

const KINDS = ["CronJob", KIND, "List", "CronJobList", `${KIND}List`];
const SHORT_NAMES = new Map([
  ["cj", "CronJob"],
  ["sj", KIND],
]);
const KEYS = ["apiVersion", "kind", "metadata", "spec", "items"];

const lettersOf = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z]/g, "");

/** The kind of ours that is meant: in any letter case, as a plural or with a slip of the finger. */
function meantKind(kind: unknown): string | undefined {
  if (typeof kind !== "string") return undefined;
  const letters = lettersOf(kind.split(".")[0] ?? "");
  const isWithin = (slips: number) => (ours: string) =>
    distance(letters.replace(/s$/, ""), ours.toLowerCase()) <= slips;
  return SHORT_NAMES.get(letters) ?? KINDS.find(isWithin(0)) ?? ["CronJob", KIND].find(isWithin(2));
}

export function isOfOtherKind(document: Document.Parsed): boolean {
  const kind = isMap(document.contents) ? document.get("kind") : undefined;
  return typeof kind === "string" && !kind.endsWith("List") && !meantKind(kind);
}

/** A complaint, if the object is meant to be one of ours and Kubernetes would not take it for that. */
export function kindMistakeIn(object: Record<string, unknown>): string | undefined {
  const keyFor = (key: string): string =>
    key in object ? key : (Object.keys(object).find((written) => lettersOf(written) === key.toLowerCase()) ?? key);
  const kind = object[keyFor("kind")];
  const apiVersion = String(object[keyFor("apiVersion")]);
  const group = apiVersion.includes("/") ? apiVersion.split("/")[0]?.toLowerCase() : undefined;
  // Other groups may call their kinds what they like, such as CronTab.
  const meant = !group || group === "batch" || group === GROUP ? meantKind(kind) : undefined;
  if (!meant && group !== GROUP && !(group === "batch" && !kind)) return undefined;

  const misspelt = KEYS.find((key) => keyFor(key) !== key);
  if (misspelt) return `${keyFor(misspelt)}: Kubernetes knows this key only as "${misspelt}". Write it so.`;
  const right = meant ?? (group === GROUP ? KIND : "CronJob");
  if (kind === right) return undefined;
  return `kind: ${kind ? `Kubernetes knows no ${JSON.stringify(kind)}` : "it is missing"}. Write "kind: ${right}".`;
}
