// The type of each field of a pod, from Kubernetes' own models. core/resource/pod-types.ts reads the result.
import * as client from "@kubernetes/client-node";

interface Attribute {
  baseName: string;
  type: string;
}

const models = client as unknown as Record<string, { attributeTypeMap: Attribute[] } | undefined>;

/** The models call a quantity a string, though the API server also takes a number. */
const QUANTITIES = ["limits", "requests", "overhead", "sizeLimit", "divisor"];

/** Every number in a pod is whole. */
const SCALARS: Record<string, string> = { number: "integer", Date: "string" };

/** For each type, its fields as `name:type`. A list's type ends in [], a map's in {}, and a string needs none. */
export function podFields(): Record<string, string> {
  const types: Record<string, string> = {};
  const add = (type: string): void => {
    const attributes = (models[`V1${type}`] ?? models[type])?.attributeTypeMap;
    if (!attributes || type in types) return;
    types[type] = attributes.map((field) => `${field.baseName}:${typeOf(field)}`.replace(/:string$/, "")).join(" ");
    for (const field of attributes) add(typeOf(field).replace(/\W+$/, ""));
  };
  add("PodTemplateSpec");
  return types;
}

function typeOf({ baseName, type }: Attribute): string {
  const [, item] = /^Array<(\w+)>$/.exec(type) ?? [];
  const [, member] = /^\{ \[key: string\]: (\w+); \}$/.exec(type) ?? [];
  const inner = item ?? member ?? type;
  const name = inner === "string" && QUANTITIES.includes(baseName) ? "quantity" : (SCALARS[inner] ?? inner);
  return `${name.replace(/^V1/, "")}${item ? "[]" : member ? "{}" : ""}`;
}
