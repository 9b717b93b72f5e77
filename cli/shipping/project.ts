import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { InputError, messageOf } from "../../core/errors.js";

/** It must do as a label's value, and as the start of a ConfigMap's name. */
const PROJECT = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

/** The given name, or else the one in the package.json nearest to the jobs file: `@acme/shop` gives `acme-shop`. */
export function projectName(given: string | undefined, jobsFile: string): string {
  const name =
    given ??
    packageName(dirname(resolve(jobsFile)))
      ?.toLowerCase()
      .replace(/^@/, "")
      .replace(/[/_.]/g, "-");
  if (name === undefined)
    throw new InputError('The project has no name. Pass --project, or set "name" in package.json.');
  if (PROJECT.test(name)) return name;
  throw new InputError(
    `"${name}" cannot name a project. Pass --project with at most 63 small letters, digits and hyphens.`,
  );
}

function packageName(directory: string): string | undefined {
  const file = join(directory, "package.json");
  if (!existsSync(file)) return dirname(directory) === directory ? undefined : packageName(dirname(directory));
  try {
    const { name } = JSON.parse(new TextDecoder().decode(readFileSync(file))) as { name?: unknown };
    return typeof name === "string" ? name : undefined;
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}
