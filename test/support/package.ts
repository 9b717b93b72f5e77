// Installs the working tree as a user would install a release.
import { execFile } from "node:child_process";
import { cp, mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { ROOT } from "../harness/paths.js";
import { newFolder } from "./folders.js";
import { copyWorkingTree } from "./working-tree.js";

export interface Installation {
  /** `built` is a tarball of the checkout's dist/ as it is, which spares a crowded machine the build. */
  from: "tarball" | "built" | "git";
  type: "module" | "commonjs";
}

/** `npm test` and Git hooks export settings that would point npm and Git back at the checkout. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_config_local_prefix$|npm_package_|GIT_)/.test(name)),
);

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

async function pack(copy: string): Promise<string> {
  const output = await run(copy, "npm", "pack", "--silent");
  return join(copy, output.trim().split("\n").at(-1)!);
}

/** Packing builds, so it happens in a copy: other tests are running the checkout's dist/. */
async function makeTarball(): Promise<string> {
  const copy = await copyWorkingTree(newFolder());
  await symlink(join(ROOT, "node_modules"), join(copy, "node_modules"));
  return pack(copy);
}

async function packBuilt(): Promise<string> {
  const copy = await copyWorkingTree(newFolder());
  await cp(join(ROOT, "dist"), join(copy, "dist"), { recursive: true });
  // npm 10 runs `prepare` even with --ignore-scripts.
  const manifest = JSON.parse(await readFile(join(copy, "package.json"), "utf8"));
  await writeFile(join(copy, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  return pack(copy);
}

async function makeRepository(): Promise<string> {
  const copy = await copyWorkingTree(newFolder());
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  await run(copy, "git", "init", "--quiet");
  await run(copy, "git", "add", ".");
  await run(copy, "git", ...identity, "commit", "--quiet", "--no-verify", "--message=Working tree");
  return `git+${pathToFileURL(copy).href}`;
}

/**
 * Offers npm the checkout's versions of the libraries, which are in its cache, so that no network is needed.
 * npm drops those that cronward does not declare.
 */
async function offerCachedVersions(project: string): Promise<void> {
  const lock = JSON.parse(await readFile(join(ROOT, "package-lock.json"), "utf8"));
  const packages = { ...lock.packages, "": {} };
  await writeFile(join(project, "package-lock.json"), JSON.stringify({ lockfileVersion: 3, packages }));
}

const SOURCES = { tarball: makeTarball, built: packBuilt, git: makeRepository };

/** An empty project named `my-jobs`, outside the checkout. */
export async function installPackage({ from, type }: Installation): Promise<string> {
  const source = await SOURCES[from]();
  const project = join(newFolder(), "my-jobs");
  await mkdir(project);
  await writeFile(join(project, "package.json"), JSON.stringify({ name: "my-jobs", private: true, type }));
  await offerCachedVersions(project);
  await run(project, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", "--no-update-notifier", source);
  return project;
}
