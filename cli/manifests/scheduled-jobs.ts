import { InputError } from "../../core/errors.js";
import { API_VERSION, KIND } from "../../core/names.js";
import { tell } from "../output.js";
import { locating, passedOver, readManifests, type Manifest } from "./documents.js";
import { checkMetadata, type WrittenMetadata } from "./metadata.js";
import { displayName, readUserFile } from "./read-file.js";

const FIELDS = ["apiVersion", "kind", "metadata", "spec", "status"];

/** A ScheduledJob of a file. Its spec is as it was written, and not yet checked. */
export interface WrittenJob {
  metadata: WrittenMetadata;
  spec: unknown;
}

/** Converts each ScheduledJob of a file, and passes over other kinds. A complaint gets its file and line. */
export async function readScheduledJobs<T>(file: string, convert: (job: WrittenJob) => T): Promise<T[]> {
  const converted: T[] = [];
  for (const manifest of readManifests(await readUserFile(file), displayName(file))) {
    if (manifest.object.kind === KIND) converted.push(locating(manifest, () => convert(writtenJobOf(manifest))));
    else tell(passedOver(manifest));
  }
  if (converted.length === 0) throw new InputError(`${displayName(file)} holds no ${KIND}.`);
  return converted;
}

function writtenJobOf({ object }: Manifest): WrittenJob {
  if (object.apiVersion !== API_VERSION) throw new InputError(`apiVersion: it must be ${API_VERSION}`);
  const unknown = Object.keys(object).find((field) => !FIELDS.includes(field));
  if (unknown)
    throw new InputError(`${unknown}: a ${KIND} has no such field at the top. Indent it under spec or metadata.`);
  return { metadata: checkMetadata(object.metadata), spec: object.spec };
}
