import { execFile } from "node:child_process";
import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { promisify } from "node:util";
import { transform } from "esbuild";
import { beforeAll, describe, expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { ROOT } from "../harness/paths.js";
import { installPackage, type Installation } from "../support/package.js";

const INSTALL_TIMEOUT_MS = 300_000;

const JOBS = `
import { defineJob, register, type Job, type JobConfiguration, type JobContext } from "cronward";

class Greet implements Job {
  readonly name = "greet";
  constructor(private readonly whom: string) {}
  configure(job: JobConfiguration): void {
    job.everyHour().env([{ name: "LANG", value: "C" }]);
  }
  async execute(context: JobContext): Promise<void> {
    context.logger.info("Hello, " + this.whom);
  }
}

const count = defineJob<{ upTo: number }>({
  name: "count",
  configure: (job) => void job.everyMinute(),
  execute: ({ logger, payload }) => logger.info(payload.upTo.toFixed()),
});

export default [new Greet("world"), register(count, { payload: { upTo: 3 } })];
`;

const WRONG_JOBS = JOBS.replace("everyMinute", "everyFortnight").replace(`value: "C"`, "value: 7");

const USE_API = `
const job = defineJob({ name: "add", configure: (job) => job.everyHour(), execute: (c) => c.logger.info("Sum: " + (2 + 3)) });
runJob(register(job, { name: "sum" })).then((result) => console.log(JSON.stringify(result)));
`;

describe.concurrent.each<Installation & { resolutions: string[] }>([
  { from: "tarball", type: "module", resolutions: ["nodenext", "bundler"] },
  { from: "git", type: "commonjs", resolutions: ["nodenext", "node16", "bundler"] },
])("installed from $from in a $type project", ({ from, type, resolutions }) => {
  let project: string;
  const run = (program: string, args: string[], folder = ".") =>
    promisify(execFile)(program, args, { cwd: join(project, folder), env: { PATH: process.env.PATH } });
  const command = (name: string, args: string[], folder?: string) =>
    run(join(project, "node_modules/.bin", name), args, folder);

  beforeAll(async () => {
    project = await installPackage({ from, type });
    await writeFile(join(project, "jobs.ts"), JOBS);
    await writeFile(join(project, "wrong.ts"), WRONG_JOBS);
  }, INSTALL_TIMEOUT_MS);

  test("holds the chart and the CRD, but no source and no operator", async () => {
    const files = await readdir(join(project, "node_modules/cronward"), { recursive: true });
    expect(files).toContain("charts/cronward/templates/_helpers.tpl");
    expect(files).toContain("crds/scheduledjobs.cronward.dev.yaml");
    expect(files.filter((file) => /^(cli|test)\/|^dist\/operator/.test(file))).toEqual([]);
  });

  test("cronward prints its version, and the manifests of a jobs file", async () => {
    expect((await command("cronward", ["--version"])).stdout).toBe(`${manifest.version}\n`);
    expect((await command("cronward", ["manifests"])).stdout).toContain("job: greet");
  });

  test("run-job runs a job from TypeScript", async () => {
    const { stdout, stderr } = await command("run-job", ["greet"]);
    expect(stdout + stderr).toContain("Hello, world");
  });

  test("a copy of the example runs", async () => {
    await cp(join(ROOT, "examples/shop"), join(project, "shop"), { recursive: true });
    const { stdout, stderr } = await command("run-job", ["sync_north"], "shop");
    expect(stdout + stderr).toContain("north warehouse");
  });

  test.each([
    ["module", `import { defineJob, register, runJob } from "cronward";`],
    ["commonjs", `const { defineJob, register, runJob } = require("cronward");`],
  ])("the API loads from %s code", async (inputType, load) => {
    const { stdout } = await run(process.execPath, [`--input-type=${inputType}`, "--eval", load + USE_API]);
    expect(stdout).toContain("Sum: 5");
  });

  // Without skipLibCheck, so that a fault in our declarations shows. Only the wrong file may have errors.
  test.each(resolutions)("the types hold with moduleResolution %s", async (resolution) => {
    const module = resolution === "bundler" ? "preserve" : resolution;
    const flags = `--noEmit --strict --skipDefaultLibCheck --target es2022 --lib es2022,dom`.split(" ");
    const { stdout } = await run(process.execPath, [
      join(ROOT, "node_modules/typescript/bin/tsc"),
      ...[...flags, "--module", module, "--moduleResolution", resolution, "jobs.ts", "wrong.ts"],
    ]).catch((failure: { stdout: string }) => failure);
    expect(stdout.match(/^.*error TS.*$/gm)).toEqual([
      expect.stringMatching(/^wrong\.ts.*'number' is not assignable to type 'string'/),
      expect.stringMatching(/^wrong\.ts.*'everyFortnight' does not exist/),
    ]);
  });
});

test("cronward --help loads no library from node_modules", async () => {
  const cli = join(ROOT, "dist/cli.cjs");
  const script = `process.on("exit", () => console.error(...Object.keys(require.cache))); require(${JSON.stringify(cli)});`;
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [
    "--eval",
    script,
    "--",
    "cronward",
    "--help",
  ]);
  expect(stdout).toContain("Usage: cronward");
  expect(stderr.trim()).toBe(cli);
});

/** An import statement, `import()`, `require()`, or a call of the `require` that a bundle makes for its own place. */
const LOAD = /(?:^import .*|\b(?:import|require)\(|\bimport\.?[mM]eta\.url\)\()"((?:@[\w.-]+\/)?\w[\w.-]*)[\w/.-]*"/gm;

/** The proxy agents use these where the user has installed them, and do without otherwise. */
const OPTIONAL = ["kerberos", "supports-color"];

test("dependencies are the libraries that the shipped files load, since all others are bundled", async () => {
  const patterns = manifest.files.map((glob) => new RegExp(`^${glob.replaceAll(".", "\\.").replace("*", ".*")}$`));
  const scripts = (await readdir(join(ROOT, "dist")))
    .map((name) => `dist/${name}`)
    .filter((file) => /\.[cm]?js$/.test(file) && patterns.some((pattern) => pattern.test(file)));
  const loaded = new Set<string>();
  for (const script of scripts) {
    // A compact bundle has line breaks anywhere, also inside a string.
    const { code } = await transform(await readFile(join(ROOT, script), "utf8"));
    for (const [, name] of code.matchAll(LOAD)) loaded.add(name!);
  }
  const libraries = [...loaded].filter((name) => !isBuiltin(name) && !OPTIONAL.includes(name));
  expect(libraries.sort()).toEqual(Object.keys(manifest.dependencies).sort());
});
