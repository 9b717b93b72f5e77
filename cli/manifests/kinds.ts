// Tells an object of another kind, which is passed over, from one of ours that is misspelt.
import { distance } from "fastest-levenshtein";
import { isMap, type Document } from "yaml";
import { isObject } from "../../core/json.js";
import { CALENDAR_KIND, GROUP, KIND } from "../../core/names.js";

const KINDS = ["CronJob", KIND, "List", "CronJobList", `${KIND}List`, CALENDAR_KIND, `${CALENDAR_KIND}List`];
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
  return SHORT_NAMES.get(letters) ?? KINDS.find(isWithin(0)) ?? ["CronJob", KIND, CALENDAR_KIND].find(isWithin(2));
}

export function isOfOtherKind(document: Document.Parsed): boolean {
  const kind = isMap(document.contents) ? document.get("kind") : undefined;
  if (kind === CALENDAR_KIND) return isOfOtherGroup({ apiVersion: document.get("apiVersion") });
  return typeof kind === "string" && !kind.endsWith("List") && !meantKind(kind);
}

function groupOf(apiVersion: unknown): string | undefined {
  return String(apiVersion).includes("/") ? String(apiVersion).split("/")[0]?.toLowerCase() : undefined;
}

/** Others have Calendars too. A slip in our own group's name is still ours. */
export function isOfOtherGroup({ apiVersion }: Record<string, unknown>): boolean {
  return distance(groupOf(apiVersion) ?? GROUP, GROUP) > 2;
}

/** A complaint, if the object is meant to be one of ours and Kubernetes would not take it for that. */
export function kindMistakeIn(object: Record<string, unknown>): string | undefined {
  const keyFor = (key: string): string =>
    key in object ? key : (Object.keys(object).find((written) => lettersOf(written) === key.toLowerCase()) ?? key);
  const kind = object[keyFor("kind")];
  const group = groupOf(object[keyFor("apiVersion")]);
  // Other groups may call their kinds what they like, such as CronTab.
  const meant = !group || group === "batch" || group === GROUP ? meantKind(kind) : undefined;
  if (!meant && group !== GROUP && !(group === "batch" && !kind)) return undefined;

  const misspelt = KEYS.find((key) => keyFor(key) !== key);
  if (misspelt) return `${keyFor(misspelt)}: Kubernetes knows this key only as "${misspelt}". Write it so.`;
  const right = meant ?? likelyKind(group, object.spec);
  if (kind === right) return undefined;
  return `kind: ${kind ? `Kubernetes knows no ${JSON.stringify(kind)}` : "it is missing"}. Write "kind: ${right}".`;
}

/** For an object of batch or of our group, whose own kind tells nothing. */
function likelyKind(group: string | undefined, spec: unknown): string {
  if (group !== GROUP) return "CronJob";
  return isObject(spec) && "days" in spec ? CALENDAR_KIND : KIND;
}
