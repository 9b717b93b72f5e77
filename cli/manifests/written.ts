import { InputError } from "../../core/errors.js";
import { API_VERSION } from "../../core/names.js";
import type { Manifest } from "./documents.js";
import { checkMetadata, type WrittenMetadata } from "./metadata.js";

const FIELDS = ["apiVersion", "kind", "metadata", "spec", "status"];

/** A ScheduledJob or a Calendar of a file. Its spec is as it was written, and not yet checked. */
export interface WrittenObject {
  metadata: WrittenMetadata;
  spec: unknown;
}

export function writtenObjectOf({ object }: Manifest): WrittenObject {
  if (object.apiVersion !== API_VERSION) throw new InputError(`apiVersion: it must be ${API_VERSION}`);
  const unknown = Object.keys(object).find((field) => !FIELDS.includes(field));
  if (unknown) {
    const kind = String(object.kind);
    throw new InputError(`${unknown}: a ${kind} has no such field at the top. Indent it under spec or metadata.`);
  }
  return { metadata: checkMetadata(object.metadata), spec: object.spec };
}
