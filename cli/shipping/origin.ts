// Which jobs file something on the cluster came from.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import type { ObjectMeta } from "../../core/kubernetes.js";
import { ANNOTATIONS } from "../../core/names.js";
import { foldersAbove, readPackageJson } from "../../runner/jobs-file/project-files.js";

/** A jobs file, by a name that is the same in every checkout and from every working directory. */
export class Origin {
  /** The package's name and the path in it, such as `@acme/shop/billing/jobs.ts`. */
  readonly name: string;
  private readonly root: string;
  private readonly prefix: string;

  /** A file in no package goes by its path in its Git repository, or else by its own name. */
  constructor(jobsFile: string) {
    const folder = realpathSync(dirname(jobsFile));
    const folders = [folder, ...foldersAbove(folder)];
    const ofPackage = folders.find(packageNameIn);
    this.root = ofPackage ?? folders.find((candidate) => existsSync(join(candidate, ".git"))) ?? folder;
    this.prefix = ofPackage ? `${packageNameIn(ofPackage)}/` : "";
    this.name = this.prefix + relative(this.root, join(folder, basename(jobsFile))).replaceAll(sep, "/");
  }

  /** Whether the jobs file of that name is in this checkout too. */
  isBeside(name: string): boolean {
    return name.startsWith(this.prefix) && existsSync(join(this.root, name.slice(this.prefix.length)));
  }
}

/** What an earlier version applied names no file. */
export function originNameOn({ metadata }: { metadata: ObjectMeta }): string | undefined {
  return metadata.annotations?.[ANNOTATIONS.jobsFile];
}

function packageNameIn(folder: string): string | undefined {
  const file = join(folder, "package.json");
  const name = existsSync(file) && readPackageJson(file).name;
  return typeof name === "string" ? name : undefined;
}
