import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { buildBundle, NeedsImageError } from "../../../runner/jobs-file/bundle.js";
import { cronward, jobSource } from "../../support/cli.js";
import { job, useProjects } from "./project.js";

const project = useProjects();

const SHOP = {
  "tsconfig.json": '{ "references": [{ "path": "tsconfig.app.json" }], "files": [] }',
  "tsconfig.app.json": "{}",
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

const withPino = (body: string) =>
  project({ "jobs.ts": `import pino from "pino";\nexport default [${job("a", body)}];` });

test("plain pino works, and gets no warning", async () => {
  const shop = withPino('pino().info({ transport: "truck" }, "hello");');
  const { code, warnings } = await buildBundle(shop.path("jobs.ts"));
  expect(warnings).toEqual([]);
  shop.write("built.js", code);
  expect((await shop.run(["a", "--jobs", "built.js"])).stdout).toContain("hello");
});

const withPinoStub = (source: string) =>
  project({
    "node_modules/pino/package.json": "{}",
    "node_modules/pino/index.js": 'module.exports = require("./lib/transport.js");',
    "node_modules/pino/lib/transport.js": "",
    "jobs.ts": `import pino from "pino";\n${source}`,
  }).path("jobs.ts");

test.each([
  `export default [${job("a", 'pino({ transport: { target: "pino/file" } });')}];`,
  `export default [${job("a", "pino(pino.transport(context.payload));")}];`,
  'pino({ transport: {\ntarget: "pino/file" } });',
  'const pretty = { target: "pino-pretty" }; pino({ transport: pretty });',
  'const transport = { target: "pino-pretty" }; pino({ transport });',
])("%s needs an image", async (source) => {
  const error = await buildBundle(withPinoStub(source)).catch((error) => error);
  expect(error).toBeInstanceOf(NeedsImageError);
  expect(error.message).toContain("jobs.ts:2 uses a pino transport");
});

test.each([
  'const byEnv = { development: { transport: { target: "pino-pretty" } }, production: {} }; pino(byEnv[env]);',
  'const dev = { transport: { target: "pino-pretty" } }; pino(process.env.DEV ? dev : {});',
  'pino().info({ transport: { mode: "truck", target: "Berlin" } });',
  'const transport = process.env.DEV ? { target: "pino-pretty" } : undefined; pino({ transport });',
  'let pretty = { target: "pino-pretty" }; if (inPod) pretty = undefined; pino({ transport: pretty });',
  "pino({ transport: settings.transport });",
  'function pretty() { return pino({ transport: { target: "pino-pretty" } }); } if (process.env.DEV) pretty();',
])("%s gets only a warning", async (source) => {
  const { warnings } = await buildBundle(withPinoStub(source));
  expect(warnings).toEqual([expect.stringContaining("jobs.ts:2 may use a pino transport")]);
});

test("a pino transport under a condition gets a warning, and fails with the cause if it is reached", async () => {
  const shop = withPino('if (process.env.PRETTY) { pino({ transport: { target: "pino/file" } }); }');
  const { code, warnings } = await buildBundle(shop.path("jobs.ts"));
  expect(warnings).toEqual([expect.stringContaining("jobs.ts:2 may use a pino transport")]);
  shop.write("built.js", code);
  expect((await shop.run(["a", "--jobs", "built.js"])).exitCode).toBe(0);
  expect((await shop.run(["a", "--jobs", "built.js"], { PRETTY: "1" })).stderr).toContain("uses a pino transport");
});

test.each(['import "absent";', 'await import("absent");', 'import "./absent.js";'])(
  "the project's own %s fails the build",
  async (source) => {
    await expect(buildBundle(project({ "jobs.ts": source }).path("jobs.ts"))).rejects.toThrow(
      /^jobs.ts:1: Could not resolve ".*absent/,
    );
  },
);

test.each([
  ["await import(process.argv[2]);", false, "imports by a computed name"],
  ["require(process.argv[2]);", true, "imports by a computed name"],
  ['require.resolve("./a.sql");', false, "uses require.resolve"],
  ['new Worker("./worker.js");', false, "runs a file by a relative path"],
  ['new Worker(new URL("./worker.ts", import.meta.url));', true, "names a TypeScript file"],
  ['await import("absent");', true, 'imports "absent", which is not installed'],
  ['new Sequelize({ dialect: "sqlite" });', false, "names the dialect sqlite"],
])("%s gets a warning (for an image: %s)", async (source, forImage, warning) => {
  const { path } = project({ "jobs.ts": `\n${source}` });
  const { warnings } = await buildBundle(path("jobs.ts"), { forImage, outfile: path("out/jobs.mjs") });
  expect(warnings).toEqual([expect.stringContaining(`jobs.ts:2 ${warning}`)]);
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

test("a package's code counts as its own wherever its source map points, and imported text as nobody's", async () => {
  const map = btoa(JSON.stringify({ version: 3, sources: ["../../src/a.ts"], mappings: "AAAA" }));
  const { path } = project({
    "node_modules/dep/index.js": `console.log(__dirname);\n//# sourceMappingURL=data:application/json;base64,${map}`,
    "snippet.js": "readFile('a.txt');",
    "jobs.ts": 'import "dep"; import text from "./snippet.js" with { type: "text" }; console.log(text);',
  });
  expect((await buildBundle(path("jobs.ts"))).warnings).toEqual([expect.stringContaining("makes dep read a file")]);
});

test.each(["module", "commonjs"])("only a relative path gets a warning, in a project of type %s", async (type) => {
  const calls = [
    ['readFileSync("./report.sql")', "reads"],
    ['readFileSync(path.resolve("q.txt"))', "reads"],
    ['readFileSync(path.join(process.cwd(), "q.txt"))', "reads"],
    ['readFileSync(join("sql", name))', "reads"],
    ["readFileSync(`${process.cwd()}/q.txt`)", "reads"],
    ['execFileSync("./x.sh")', "runs"],
    ['execFileSync(path.resolve("x.sh"))', "runs"],
    ['execSync("cat ./q.txt")', "runs"],
    ['execSync("bin/x --all")', "runs"],
    ['spawn("sh", ["../x.sh"])', "runs"],
    ['readFileSync(path.join("/etc", "q.txt"))'],
    ['readFileSync(path.join(folder, "q.txt"))'],
    ['execSync("pg_dump -f /tmp/a")'],
    ['spawn("/bin/ls")'],
  ];
  const imports = `import { readFileSync } from "node:fs"; import path, { join } from "node:path";
    import { execFileSync, execSync, spawn } from "node:child_process";`;
  const { path } = project({
    "package.json": JSON.stringify({ type }),
    "jobs.ts": [imports, ...calls.map(([call]) => `${call};`)].join("\n"),
  });
  expect((await buildBundle(path("jobs.ts"))).warnings).toEqual(
    calls.flatMap(([, verb], index) => (verb ? expect.stringContaining(`jobs.ts:${index + 3} ${verb} a file`) : [])),
  );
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
