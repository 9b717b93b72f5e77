import { resolve } from "node:path";
import { InputError } from "../../core/errors.js";
import { packageJsonAbove } from "../../runner/jobs-file/project-files.js";

/** It must do as a label's value, and as the start of a ConfigMap's name. */
const PROJECT = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

/** The given name, or else the one in the package.json nearest to the jobs file: `@acme/shop` gives `acme-shop`. */
export function projectName(given: string | undefined, jobsFile: string): string {
  const name = given ?? packageName(jobsFile)?.toLowerCase().replace(/^@/, "").replace(/[/_.]/g, "-");
  if (name === undefined)
    throw new InputError('The project has no name. Pass --project, or set "name" in package.json.');
  if (PROJECT.test(name)) return name;
  throw new InputError(
    `"${name}" cannot name a project. Pass --project with at most 63 small letters, digits and hyphens.`,
  );
}

function packageName(jobsFile: string): string | undefined {
  const name = packageJsonAbove(resolve(jobsFile))?.name;
  return typeof name === "string" ? name : undefined;
}
