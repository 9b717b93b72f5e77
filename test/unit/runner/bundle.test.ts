import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { buildBundle, NeedsImageError } from "../../../runner/jobs-file/bundle.js";
import { cronward, jobSource } from "../../support/cli.js";
import { job, useProjects } from "./project.js";

const project = useProjects();

const SHOP = {
  "node_modules/legacy/package.json": "{}",
  "node_modules/legacy/index.js": 'module.exports = () => require("path").join("a", "b");',
  "jobs.ts": `import { defineJob } from "cronward";
    import { sep } from "node:path";
    import legacy from "legacy"; // A comment may say __dirname.
    const text: string = await Promise.resolve(legacy() + sep + (await import("node:os")).EOL);
    export default [defineJob(${job("a", 'console.log(text); throw new Error("boom");')})];`,
};

test("a bundle runs without its sources, and its stack traces name their lines", async () => {
  const shop = project(SHOP);
  const bundle = await shop.bundle();
  for (const file of ["jobs.ts", "node_modules"]) rmSync(shop.path(file), { recursive: true });
  const { stdout, stderr } = await shop.run(["a", ...bundle]);
  expect(stdout).toBe("a/b/\n\n");
  expect(stderr).toMatch(/boom.*jobs\.ts:5:/);
});

test("the bytes are the same in any folder", async () => {
  const deeper = Object.fromEntries(Object.entries(SHOP).map(([file, content]) => [`deep/er/${file}`, content]));
  const here = await buildBundle(project(SHOP).path("jobs.ts"));
  expect(
    await buildBundle(project({ ...deeper, "deep/er/package.json": '{"type":"module"}' }).path("deep/er/jobs.ts")),
  ).toEqual(here);
});

test.each([
  ["jobs.ts:2 uses import.meta.url", { "jobs.ts": '\nconsole.log(new URL("a.txt", import.meta.url));' }],
  ["jobs.ts:1 uses __dirname", { "jobs.ts": "console.log(__dirname);" }],
  ["dep/index.js:1 uses __dirname", { "node_modules/dep/index.js": 'require("fs").readFileSync(__dirname + "/a");' }],
  [
    "dep/index.js needs a native module",
    { "node_modules/dep/index.js": 'require("./a.node");', "node_modules/dep/a.node": "x" },
  ],
  [
    "dep/index.js needs a native module",
    { "node_modules/dep/index.js": 'require("bindings")("a");', "node_modules/bindings/index.js": "" },
  ],
  [
    "dep/index.js:1 needs the native module",
    { "node_modules/dep/index.js": "require(`@dep/${process.arch}/a.node`);" },
  ],
])("needs an image: %s", async (message, files) => {
  const error = await buildBundle(project({ "jobs.ts": 'import "dep";', ...files }).path("jobs.ts")).catch(
    (error) => error,
  );
  expect(error).toBeInstanceOf(NeedsImageError);
  expect(error.message).toContain(message);
});

test("pino gets a warning, and works", async () => {
  const shop = project({
    "jobs.ts": `import pino from "pino"; export default [${job("a", 'pino().info("hello");')}];`,
  });
  const { code, warnings } = await buildBundle(shop.path("jobs.ts"));
  expect(warnings).toContainEqual(expect.stringContaining("makes pino read a file"));
  shop.write("built.js", code);
  expect((await shop.run(["a", "--jobs", "built.js"])).stdout).toContain("hello");
});

test("a build for an image finds packages, and the files beside each source", async () => {
  const shop = project({
    "node_modules/dep/index.js": 'module.exports = require("fs").readFileSync(__dirname + "/a.txt", "utf8");',
    "node_modules/dep/package.json": "{}",
    "node_modules/dep/a.txt": "theirs",
    "src/b.txt": "ours",
    "src/read.ts": `import { readFileSync } from "node:fs";
      export const ours: string = readFileSync(new URL("b.txt", import.meta.url), "utf8");
      export const fail = () => { throw new Error("boom"); };`,
    "jobs.ts": `import { defineJob } from "cronward"; import theirs from "dep"; import { fail, ours } from "./src/read.js";
      export default [defineJob(${job("a", "console.log(ours, theirs); fail();")})];`,
  });
  const outfile = shop.path("dist/jobs.mjs");
  const { code } = await buildBundle(shop.path("jobs.ts"), { forImage: true, outfile });
  expect(code).not.toContain('from "cronward"');
  shop.write("dist/jobs.mjs", code);
  const { stdout, stderr } = await shop.run(["a"], { CRONWARD_JOBS: outfile });
  expect(stdout).toBe("ours theirs\n");
  expect(stderr).toContain(`${shop.path("src/read.ts")}:3:`);
});

test.for([
  [
    "cannot load",
    ["build"],
    { "node_modules/dep/index.js": "leak = 5;" },
    /leak is not defined[^]*in an image instead/,
  ],
  ["would overwrite source", ["build", "--out=jobs.ts"], {}, /left alone/],
])("a build that %s is refused", async ([, args, files, message]) => {
  const source = `import "dep"; export default [${job("a", "")}];`;
  const shop = project({
    "node_modules/dep/index.js": "",
    "node_modules/dep/package.json": "{}",
    "jobs.ts": source,
    ...files,
  });
  expect(await cronward(args, { cwd: shop.path(".") })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(message),
  });
  expect(readFileSync(shop.path("jobs.ts"), "utf8")).toBe(source);
});

test("reading a file by a relative path gets a warning", async () => {
  const shop = project({ "jobs.ts": 'import { readFileSync } from "node:fs";\nreadFileSync("./report.sql");' });
  expect((await buildBundle(shop.path("jobs.ts"))).warnings).toEqual([
    expect.stringMatching(/^jobs.ts:2 reads a file/),
  ]);
});

test("run-job uses the tsconfig beside the jobs file, and every env that the job gives", async () => {
  const configure = 'everyHour().env([{ name: "A", value: "1" }]).env([{ name: "B", value: "2" }])';
  const shop = project({
    "svc/tsconfig.json": '{ "compilerOptions": { "paths": { "@word": ["./word.ts"] } } }',
    "svc/word.ts": 'export const word = "hi";',
    "svc/jobs.ts": `import { word } from "@word"; export default [${jobSource("a", configure, "console.log(word, process.env.A, process.env.B);")}];`,
  });
  expect((await shop.run(["a", "--jobs", "svc/jobs.ts"])).stdout).toBe("hi 1 2\n");
});
