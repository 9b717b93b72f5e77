// The CRD keeps a pod's fields as they come, so `runAsUser: "1000"` would fail only when the CronJob is made.
import { InputError } from "../errors.js";
import { isObject } from "../json.js";
import podFields from "./pod-fields.json" with { type: "json" };

/** Each type's fields as `name:type`. A list's type ends in [], a map's in {}, and a string needs none. */
const TYPES: Record<string, string> = {
  ...podFields,
  Spec: "env:EnvVar[] envFrom:EnvFromSource[] resources:ResourceRequirements podTemplate:PodTemplateSpec",
};

const isString = (value: unknown): boolean => typeof value === "string";

/** The grammar in apimachinery's pkg/api/resource/quantity.go. The API server ignores blanks around it. */
const QUANTITY = /^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;

const isQuantity = (value: unknown): boolean =>
  typeof value === "string" ? QUANTITY.test(value.trim()) : Number.isFinite(value);

const SCALARS: Record<string, [name: string, fits: (value: unknown) => boolean]> = {
  string: ["a string", isString],
  integer: ["a whole number", Number.isInteger],
  boolean: ["true or false", (value) => typeof value === "boolean"],
  quantity: ["a quantity such as 64Mi", isQuantity],
  IntOrString: ["a whole number or a name", (value) => isString(value) || Number.isInteger(value)],
};

const PROBLEM_LIMIT = 10;

/** Throws an InputError for values of the wrong type. A field that we do not know may be a newer Kubernetes', and passes. */
export function checkPodTypes(spec: unknown): void {
  const problems: string[] = [];
  for (const problem of isObject(spec) ? problemsIn(spec, "Spec", []) : []) {
    if (problems.push(problem) === PROBLEM_LIMIT) break;
  }
  if (problems.length > 0) throw new InputError(problems.join(" "));
}

function* problemsIn(value: unknown, type: string, path: string[]): Generator<string> {
  if (value === null || value === undefined) return;
  const [wanted, fits] = SCALARS[type] ?? (type.endsWith("[]") ? ["a list", Array.isArray] : ["a map", isObject]);
  // The value stays out of the message: it may be a password.
  if (!fits(value)) yield `${path.join(".")}: it is ${kindOf(value)}, and must be ${wanted}.${fixFor(value, type)}`;
  else if (typeof value === "object") {
    for (const [key, member] of Object.entries(value)) {
      const memberType = /\W$/.test(type) ? type.slice(0, -2) : fieldsOf(type).get(key);
      if (memberType) yield* problemsIn(member, memberType, [...path, key]);
    }
  }
}

const parsedTypes = new Map<string, Map<string, string>>();

function fieldsOf(type: string): Map<string, string> {
  const fields =
    parsedTypes.get(type) ??
    new Map([...(TYPES[type] ?? "").matchAll(/(\w+):?(\S*)/g)].map(([, name = "", type]) => [name, type || "string"]));
  parsedTypes.set(type, fields);
  return fields;
}

function kindOf(value: unknown): string {
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a map";
  return typeof value === "number" && !Number.isInteger(value) ? "a fraction" : `a ${typeof value}`;
}

function fixFor(value: unknown, type: string): string {
  if (type === "string" && typeof value !== "object") return " Put it in quotes.";
  if (type === "quantity" && typeof value === "string")
    return " Write a number, and with no blank a suffix such as m, k, M, G, Ki, Mi or Gi.";
  const quoted = { integer: /^-?\d+$/, boolean: /^(true|false)$/i }[type];
  return typeof value === "string" && quoted?.test(value) ? " Remove the quotes." : "";
}
