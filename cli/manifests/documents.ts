import { Composer, isMap, isNode, isSeq, LineCounter, Parser, type Document, type ErrorCode, type Tags } from "yaml";
import { attempt, InputError, messageOf } from "../../core/errors.js";
import { isObject } from "../../core/json.js";
import { templateActionIn } from "./templates.js";

/** One object of a manifest. */
export interface Manifest {
  object: Record<string, unknown>;
  /** `file:line` of a field, or of the nearest thing around it. */
  locate: (path?: PropertyKey[]) => string;
}

/** Kubernetes reads YAML 1.1, but leaves as strings dates, 12:30, and what has no digit before an exponent: . or e10. */
const AS_KUBERNETES = {
  version: "1.1",
  customTags: (tags: Tags): Tags =>
    tags
      .filter((tag) => typeof tag === "string" || !(tag.tag.endsWith(":timestamp") || tag.format === "TIME"))
      .map((tag) =>
        typeof tag === "object" && tag.tag.endsWith(":float") && "test" in tag && tag.test
          ? { ...tag, test: new RegExp(`^(?![-+]?\\.?_*([eE]|$))(?:${tag.test.source})`) }
          : tag,
      ),
} as const;

const QUOTE = " Put a value that starts with * or @, such as a schedule, in quotes.";
const FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: " Indent with spaces.",
  BAD_ALIAS: QUOTE,
  BAD_SCALAR_START: QUOTE,
  UNEXPECTED_TOKEN: QUOTE,
};

/** The objects in YAML or JSON text, one at a time. Lists are opened, and empty documents passed over. */
export function* readManifests(text: string, file: string, onInvalid = rethrow): Generator<Manifest> {
  const lines = new LineCounter();
  const at = (offset: number): string => `${file}:${lines.linePos(offset).line}`;
  const mayBeTemplate = text.includes("{{");
  for (const document of new Composer(AS_KUBERNETES).compose(new Parser(lines.addNewLine).parse(text))) {
    const template = mayBeTemplate ? templateActionIn(document, text) : undefined;
    if (template !== undefined) {
      throw new InputError(
        `${at(template)}: this is a Helm template. Render it first: helm template CHART | cronward … -f -`,
      );
    }
    const value = attempt(() => valueOf(document, at));
    if (value instanceof InputError) onInvalid(value);
    if (value instanceof InputError || value === null) continue;

    const isList = isObject(value) && String(value.kind).endsWith("List") && Array.isArray(value.items);
    // The API server leaves the kind out of the items of a typed list.
    const implied = isList &&
      value.kind !== "List" && { apiVersion: value.apiVersion, kind: String(value.kind).slice(0, -"List".length) };
    for (const [index, object] of (isList ? (value.items as unknown[]) : [value]).entries()) {
      const locate = (path: PropertyKey[] = []): string =>
        at(offsetOf(document, isList ? ["items", index, ...path] : path));
      if (isObject(object)) yield { object: { ...implied, ...object }, locate };
      else onInvalid(new InputError(`${locate()}: this is not a Kubernetes object, with a kind and metadata.`));
    }
  }
}

function rethrow(error: InputError): void {
  throw error;
}

export function passedOver({ object, locate }: Manifest): string {
  return `${locate()}: passed over, as its kind is ${JSON.stringify(object.kind) ?? "missing"}.`;
}

/** The path of the field that a complaint starts with. */
export function fieldIn(complaint: string): string[] | undefined {
  return /^[\w.]+(?=:)/.exec(complaint)?.[0].split(".");
}

/** Runs `read`, and puts the place of the field that a complaint starts with in front of it. */
export function locating<T>({ locate }: Manifest, read: () => T): T {
  const result = attempt(read);
  if (!(result instanceof InputError)) return result;
  const field = fieldIn(result.message) ?? [];
  const isFromRoot = ["apiVersion", "metadata", "spec"].includes(field[0] ?? "");
  throw new InputError(`${locate(isFromRoot ? field : ["spec", ...field])}: ${result.message}`);
}

function valueOf(document: Document.Parsed, at: (offset: number) => string): unknown {
  const [error] = document.errors;
  if (error) {
    const fix = FIXES[error.code] ?? "";
    throw new InputError(`${at(error.pos[0])}: this is not valid YAML: ${error.message}.${fix}`);
  }
  try {
    return document.toJS();
  } catch (thrown) {
    throw new InputError(`${at(document.range[0])}: ${messageOf(thrown)}. Write the aliases out.`);
  }
}

function offsetOf(document: Document.Parsed, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? document.range[0];
  for (const key of path) {
    node = isMap(node) || isSeq(node) ? node.get(key, true) : undefined;
    if (isNode(node)) offset = node.range?.[0] ?? offset;
  }
  return offset;
}
