import { InputError } from "../../core/errors.js";

/** Refuses what JSON would change or lose. A property that is undefined counts as absent. */
export function assertJson(value: unknown, path: string, ancestors: unknown[] = []): void {
  const problem = ancestors.includes(value) ? "a circular reference" : foreignKindOf(value);
  if (problem) throw new InputError(`${path} is not JSON: it is ${problem}`);
  if (typeof value !== "object" || value === null) return;

  const inside = [...ancestors, value];
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) assertJson(item, `${path}[${index}]`, inside);
  } else {
    for (const [key, item] of Object.entries(value)) if (item !== undefined) assertJson(item, `${path}.${key}`, inside);
  }
}

function foreignKindOf(value: unknown): string | undefined {
  switch (typeof value) {
    case "string":
    case "boolean":
      return undefined;
    case "number":
      return Number.isFinite(value) ? undefined : String(value);
    case "undefined":
      return "undefined";
    case "object": {
      if (value === null || Array.isArray(value)) return undefined;
      const prototype: unknown = Object.getPrototypeOf(value);
      return prototype === null || prototype === Object.prototype
        ? undefined
        : `an instance of ${value.constructor.name}`;
    }
    default:
      return `a ${typeof value}`;
  }
}
