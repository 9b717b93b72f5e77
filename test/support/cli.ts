import { execFile } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ROOT } from "../harness/paths.js";
import { newFolder } from "./folders.js";

export const CLI = join(ROOT, "dist/cli.cjs");

/** Runs a program to its end. It does not reject on an exit code. */
export function run([program, ...args], { input = "", ...options } = {}) {
  return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
    const child = execFile(program, args, { maxBuffer: 2 ** 30, ...options }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

/** With NODE_EXTRA_CA_CERTS, which no test needs of its machine, Node takes twice as long to start. */
export const inheritedEnvironment = () => ({ ...process.env, NODE_EXTRA_CA_CERTS: undefined });

export const cronward = (args: string[], options?) =>
  run([process.execPath, CLI, ...args], { env: inheritedEnvironment(), ...options });

export async function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
  return folder;
}

export const folderWith = (files) => writeFiles(newFolder(), files);

/** The source of a job that needs no import. */
export const jobSource = (name: string, configuration: string, body = "") =>
  `{ name: "${name}", configure(job) { job.${configuration}; }, async execute(context) { ${body} } }`;
