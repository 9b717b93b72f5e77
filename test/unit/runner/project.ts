import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, vi } from "vitest";
import { BUNDLE_KEY } from "../../../core/runner-contract.js";
import { buildBundle } from "../../../runner/jobs-file/bundle.js";
import { runJobPath } from "../../../runner/jobs-file/run-job-path.js";
import { ROOT } from "../../harness/paths.js";
import { jobSource } from "../../support/cli.js";
import { folderOfTheRun, newFolder } from "../../support/folders.js";

vi.mock("../../../runner/jobs-file/run-job-path.js");

/** The source of a job that runs hourly. */
export const job = (name: string, body = "", options = "") => jobSource(name, `everyHour()${options}`, body);

/** Installs the build as `cronward` for one test file, and returns a maker of projects that can import it. */
export function useProjects() {
  const root = newFolder();
  const installed = join(root, "node_modules/cronward");
  const runJob = join(installed, "dist/run-job.cjs");

  beforeAll(() => {
    for (const file of ["run-job.cjs", "source-preload.mjs", "source-hooks.mjs", "index.cjs", "index.mjs"])
      cpSync(join(ROOT, "dist", file), join(installed, "dist", file));
    cpSync(join(ROOT, "package.json"), join(installed, "package.json"));
    for (const name of ["tsx", "esbuild", "es-module-lexer", "get-tsconfig", "typescript", "pino"])
      symlinkSync(join(ROOT, "node_modules", name), join(installed, "..", name));
    vi.mocked(runJobPath).mockReturnValue(runJob);
  });

  return function project(files: Record<string, string | Buffer>) {
    const directory = mkdtempSync(join(root, "project-"));
    const path = (file: string) => join(directory, file);
    const write = (file: string, content: string | Buffer) => {
      mkdirSync(dirname(path(file)), { recursive: true });
      writeFileSync(path(file), content);
    };
    for (const [file, content] of Object.entries({ "package.json": '{"type":"module"}', ...files }))
      write(file, content);

    function start(args: string[], env: NodeJS.ProcessEnv = {}) {
      const child = spawn(process.execPath, [runJob, ...args], {
        cwd: directory,
        // A run-job that is killed leaves its own temporary folder behind.
        env: { PATH: process.env.PATH, TMPDIR: folderOfTheRun(), CRONWARD_SUMMARY_FILE: "summary.json", ...env },
      });
      const output = { stdout: "", stderr: "" };
      child.stdout.on("data", (chunk) => (output.stdout += chunk));
      child.stderr.on("data", (chunk) => (output.stderr += chunk));
      // "close" waits for every process that holds the pipes, so it never comes while one is left behind.
      const result = once(child, "close").then(([exitCode]) => ({ exitCode, ...output }));
      return { child, result, printed: Promise.race([once(child.stdout, "data"), result]) };
    }

    return {
      path,
      write,
      start,
      run: (...args: Parameters<typeof start>) => start(...args).result,
      summary: () => JSON.parse(readFileSync(path("summary.json"), "utf8")),
      /** Returns the arguments that name the bundle. */
      async bundle() {
        write(BUNDLE_KEY, (await buildBundle(path("jobs.ts"))).compressed);
        return ["--jobs", BUNDLE_KEY];
      },
      /** What the job "a" prints from source, from a bundle with no file near it, and from an image build. */
      async printedEveryWay(jobsFile = "jobs.ts") {
        const [bundle, image] = [join(mkdtempSync(join(root, "pod-")), BUNDLE_KEY), path("out/jobs.mjs")];
        const built = await buildBundle(path(jobsFile));
        const builtForImage = await buildBundle(path(jobsFile), { forImage: true, outfile: image });
        writeFileSync(bundle, built.compressed);
        write("out/jobs.mjs", builtForImage.code);
        const printed = [];
        for (const file of [jobsFile, bundle, image]) {
          const { exitCode, stdout, stderr } = await start(["a", "--jobs", file]).result;
          printed.push(exitCode === 0 ? JSON.parse(stdout) : stderr);
        }
        return { printed, warnings: [...built.warnings, ...builtForImage.warnings] };
      },
    };
  };
}
