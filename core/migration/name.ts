import { InputError } from "../errors.js";
import { isValidName } from "../job-options.js";
import { asName } from "../names.js";
import type { Warn } from "./warn.js";

/** A CronJob in a file may have a name that no cluster would take. */
export function importedName(written: string, warn: Warn): string {
  const name = isValidName(written) ? written : asName(written);
  if (!isValidName(name)) throw new InputError("metadata.name: use up to 253 lower-case letters, digits and hyphens.");
  if (name !== written) warn("metadata.name", `Kubernetes refuses it, so it is "${name}".`);
  return name;
}
