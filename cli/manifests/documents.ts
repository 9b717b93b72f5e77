import { Composer, isMap, isNode, isSeq, LineCounter, Parser, type Document } from "yaml";
import { attempt, InputError, messageOf } from "../../core/errors.js";
import { isObject } from "../../core/json.js";
import { AS_KUBECTL } from "./dialect.js";
import { kindMistakeIn } from "./kinds.js";
import { mistakeIn } from "./mistakes.js";
import { templateActionIn } from "./templates.js";

/** One object of a manifest. */
export interface Manifest {
  object: Record<string, unknown>;
  /** `file:line` of a field, or of the nearest thing around it. */
  locate: (path?: PropertyKey[]) => string;
}

/** The objects in YAML or JSON text, one at a time. Lists are opened, and empty documents passed over. */
export function* readManifests(saved: string, file: string, onInvalid = rethrow): Generator<Manifest> {
  const text = withPlainLines(saved);
  const lines = new LineCounter();
  const at = (offset: number): string => `${file}:${lines.linePos(offset).line}`;
  const mayBeTemplate = text.includes("{{");
  for (const document of new Composer({ ...AS_KUBECTL, logLevel: "error" }).compose(
    new Parser(lines.addNewLine).parse(text),
  )) {
    const template = mayBeTemplate ? templateActionIn(document, text) : undefined;
    if (template !== undefined) {
      throw new InputError(
        `${at(template)}: this is a Helm template. Render it first: helm template CHART | cronward … -f -`,
      );
    }
    const value = attempt(() => valueOf(document, text, at));
    if (value instanceof InputError) onInvalid(value);
    if (value instanceof InputError || value === null) continue;

    for (const { item, root, implied } of itemsOf(value)) {
      const locate = (path: PropertyKey[] = []): string => at(offsetOf(document, [...root, ...path]));
      const object = isObject(item) ? { ...implied, ...item } : undefined;
      const mistake = object ? kindMistakeIn(object) : "this is not a Kubernetes object, with a kind and metadata.";
      if (mistake) onInvalid(new InputError(`${locate(fieldIn(mistake))}: ${mistake}`));
      else if (object) yield { object, locate };
    }
  }
}

/** A list's items, or else the document itself. `root` is an item's path in the document. */
function itemsOf(value: unknown): { item: unknown; root: PropertyKey[]; implied?: object }[] {
  if (!isObject(value) || !String(value.kind).endsWith("List") || !Array.isArray(value.items) || kindMistakeIn(value)) {
    return [{ item: value, root: [] }];
  }
  // The API server leaves the kind out of the items of a typed list.
  const kind = String(value.kind).slice(0, -"List".length);
  const implied = kind ? { apiVersion: value.apiVersion, kind } : undefined;
  return value.items.map((item: unknown, index) => ({ item, root: ["items", index], implied }));
}

/** Every line ends in LF, as kubectl has it. Files that were joined with cat each bring a byte-order mark. */
function withPlainLines(saved: string): string {
  const text = saved.replace(/\r\n?/g, "\n").replace(/(?<=^|\n)\uFEFF/g, "");
  return text.endsWith("\n") ? text : `${text}\n`;
}

function rethrow(error: InputError): void {
  throw error;
}

export function passedOver({ object, locate }: Manifest): string {
  return `${locate()}: passed over, as its kind is ${JSON.stringify(object.kind) ?? "missing"}.`;
}

/** The path of the field that a complaint starts with. The key of a label may hold dots itself. */
export function fieldIn(complaint: string): string[] {
  const [, field = "", key] =
    /^([\w.]+?)(?:(?<=labels|annotations|Labels|nodeSelector|limits|requests)\.(\S+))?: /.exec(complaint) ?? [];
  return [...(field.match(/\w+/g) ?? []), ...(key ? [key] : [])];
}

/** Runs `read`, and puts the place of the field that a complaint starts with in front of it. */
export function locating<T>({ object, locate }: Manifest, read: () => T): T {
  const result = attempt(read);
  if (!(result instanceof InputError)) return result;
  const field = fieldIn(result.message);
  const isFromRoot = ["apiVersion", "metadata", "spec", ...Object.keys(object)].includes(field[0] ?? "");
  throw new InputError(`${locate(isFromRoot ? field : ["spec", ...field])}: ${result.message}`);
}

function valueOf(document: Document.Parsed, text: string, at: (offset: number) => string): unknown {
  const mistake = mistakeIn(document, text);
  if (mistake) throw new InputError(`${at(mistake.offset)}: ${mistake.message}`);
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
