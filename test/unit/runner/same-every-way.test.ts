import { mkdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { buildBundle } from "../../../runner/jobs-file/bundle.js";
import { job, useProjects } from "./project.js";

const project = useProjects();

const json = JSON.stringify;
const tsconfig = (compilerOptions: object, rest = {}) => json({ compilerOptions, ...rest });
const printing = (imports: string, value: string) =>
  `${imports}\nexport default [${job("a", `console.log(JSON.stringify(${value}));`)}];`;
const everyWay = (value: unknown) => ({ printed: [value, value, value], warnings: [] });

/** A package in `folder`/node_modules. */
const installed = (name: string, files: Record<string, string>, folder = ".") =>
  Object.fromEntries(
    Object.entries({ "package.json": "{}", ...files }).map(([file, content]) => [
      `${folder}/node_modules/${name}/${file}`,
      content,
    ]),
  );

const PAGE = '<p>é😀 ${a} `\\n $& __dirname "a/b.node"\r\n';
const DECORATORS = { experimentalDecorators: true, emitDecoratorMetadata: true };

describe.each(["module", "commonjs"])("a project of type %s", (type) => {
  test("gets the same text, files and packages every way", async () => {
    const shop = project({
      "package.json": json({ type }),
      "page.html": `\ufeff${PAGE}`,
      "empty.txt": "",
      "data.json": '{"a":1}',
      "stale.ts": 'export default "new";',
      "stale.js": 'export default "old";',
      ...installed("dual", {
        "package.json": json({ exports: { module: "./bundler.mjs", import: "./a.mjs", require: "./a.cjs" } }),
        "bundler.mjs": 'export default "bundler";',
        "a.mjs": 'export default "module";',
        "a.cjs": 'module.exports = "commonjs";',
      }),
      ...installed("compiled", { "index.js": 'exports.__esModule = true; exports.default = "unwrapped";' }),
      ...installed("polyfill", { "package.json": '{"sideEffects":false}', "index.js": "globalThis.filled = true;" }),
      ...installed("pg", { "index.js": 'module.exports = "pg";' }),
      ...installed("orm", {
        "index.js": `const drivers = { pg: () => require("pg"), lite: () => require("lite"), my: () => import("my/sql") };
          exports.driver = (name) => { try { return drivers[name](); } catch (error) { return error.code; } };`,
      }),
      ...installed("sequelize", {
        "index.js": 'exports.load = require("./lib/dialects/abstract/connection-manager.js");',
        "lib/dialects/abstract/connection-manager.js": "module.exports = (moduleName) => require(moduleName);",
      }),
      "jobs.ts": printing(
        `import page from "./page.html" with { type: "text" };
        import dataText from './data.json'
          with { "type": 'text' };
        import data from "./data.json";
        import stale from "./stale.js";
        import dual from "dual";
        import "polyfill";
        import { driver } from "orm";
        import { load } from "sequelize";`,
        `{ page, dataText, data, stale, dual, filled, drivers: [driver("pg"), driver("lite"), load("pg")],
          empty: (await import("./empty.txt", { with: { type: "text" } })).default,
          compiled: (await import("compiled")).default,
          isMain: typeof require === "function" && typeof module === "object" && require.main === module }`,
      ),
    });
    expect(await shop.printedEveryWay()).toEqual(
      everyWay({
        page: PAGE,
        dataText: '{"a":1}',
        data: { a: 1 },
        stale: "new",
        dual: type,
        filled: true,
        drivers: ["pg", "MODULE_NOT_FOUND", "pg"],
        empty: "",
        compiled: "unwrapped",
        isMain: false,
      }),
    );
  });

  test("gives each package of a workspace its own tsconfig and dependencies", async () => {
    const paths = { "@/*": ["./src/*"] };
    const shop = project({
      "package.json": json({ type }),
      "base.json": tsconfig({ target: "es2022" }),
      ...installed("dep", { "index.js": "module.exports = 1;" }),
      "app/tsconfig.json": tsconfig({ target: "es2020", paths }, { extends: "../base.json", include: ["src"] }),
      "app/src/name.ts": 'export const name = "app";',
      "app/jobs.ts": printing(
        'import { lib } from "lib"; import { name } from "@/name"; import dep from "dep"; class Row { unset; }',
        "{ app: [name, dep, Object.keys(new Row())], lib }",
      ),
      "lib/package.json": json({ exports: "./src/index.tsx" }),
      "lib/tsconfig.json": json({ files: [], references: [{ path: "./tsconfig.lib.json" }] }),
      "lib/tsconfig.lib.json": tsconfig({ jsx: "react", jsxFactory: "h", paths }, { extends: "../base.json" }),
      ...installed("dep", { "index.js": "module.exports = 2;" }, "lib"),
      "lib/src/name.ts": 'export const name = "lib";',
      "lib/src/index.tsx": `import { name } from "@/name"; import dep from "dep"; class Row { unset; }
        const h = (tag: string) => tag;
        export const lib = [name, dep, Object.keys(new Row()), Row.name, <b />];`,
    });
    mkdirSync(shop.path("app/node_modules"));
    symlinkSync("../../lib", shop.path("app/node_modules/lib"));
    expect(await shop.printedEveryWay("app/jobs.ts")).toEqual(
      everyWay({ app: ["app", 1, []], lib: ["lib", 2, ["unset"], "Row", "b"] }),
    );
  });
});

test("emitDecoratorMetadata gives the types, also of imports and of classes that import each other", async () => {
  const shop = project({
    "tsconfig.json": tsconfig(DECORATORS),
    "types.ts": `export class Database {}
      export interface Options {}
      export enum Colour { Red = "red" }
      export const types: unknown[] = [];
      export const mark = () => {};
      Reflect.metadata = (key, value) => () => void (key === "design:paramtypes" && types.push(value.map((type) => type?.name)));`,
    "order.ts": `import { mark } from "./types.js"; import { User } from "./user.js";
      @mark export class Order { constructor(user: User) {} }`,
    "user.ts": `import { Colour, Database, mark, Options } from "./types.js"; import { Order } from "./order.js";
      @mark export class User {
        constructor(database: Database, options: Options, colour: Colour, at: Date, order: Order) {}
        static place = new Error().stack.match(/\\w+\\.ts:\\d+/)[0];
      }`,
    "jobs.ts": printing(
      'import { types } from "./types.js"; import { User } from "./user.js";',
      "[types, User.name, User.place]",
    ),
  });
  // Order loads first, when there is no User yet. That is so with tsc too.
  expect(await shop.printedEveryWay()).toEqual(
    everyWay([[[null], ["Database", "Object", "String", "Date", "Order"]], "User", "user.ts:4"]),
  );
}, 30_000);

test("emitDecoratorMetadata takes types that have no value, and leaves strings alone", async () => {
  const shop = project({
    "tsconfig.json": tsconfig({ ...DECORATORS, types: ["ids"] }),
    ...installed("@types/ids", { "index.d.ts": 'declare module "ids" { export type Id = number; }' }),
    ...installed("untyped", { "index.js": "exports.Client = class Client {};" }),
    "ambient.d.ts": 'declare module "names" { export type Name = string; }',
    "jobs.ts": printing(
      `import { IncomingHttpHeaders, METHODS } from "node:http"; import { Client as Renamed } from "untyped";
      import { Id } from "ids"; import { Name } from "names";
      let types;
      Reflect.metadata = (key, value) => () => void (types = value.map((type) => type.name));
      @((_) => {}) class B { constructor(headers: IncomingHttpHeaders, client: Renamed, id: Id, name: Name) {} }`,
      '[types, METHODS.includes("GET"), `\nlet A = class {}`]',
    ),
  });
  expect(await shop.printedEveryWay()).toEqual(
    everyWay([["Object", "Client", "Number", "String"], true, "\nlet A = class {}"]),
  );
}, 30_000);

test("an @ in a string or a comment takes no TypeScript", async () => {
  const shop = project({
    ...installed("typescript", { "index.js": "" }),
    "tsconfig.json": tsconfig(DECORATORS),
    "jobs.ts": printing('class B { q = "EXEC p(@id)" } // (@see docs)', "new B().q"),
  });
  expect(await shop.printedEveryWay()).toEqual(everyWay("EXEC p(@id)"));
});

test("emitDecoratorMetadata without a TypeScript that can emit it is refused", async () => {
  const { path } = project({
    ...installed("typescript", { "index.js": 'exports.version = "7.0.0";' }),
    "tsconfig.json": tsconfig(DECORATORS),
    "jobs.ts": "@Object class A {}",
  });
  await expect(buildBundle(path("jobs.ts"))).rejects.toThrow(
    /jobs.ts has decorators.*emitDecoratorMetadata.*npm install/,
  );
});

test.each([
  ["jobs.ts", "module", "", Buffer.from("\ufeffexport default [];", "utf16le")],
  ["word.ts", "module", 'import "./word.js";', Buffer.from('console.log("é");', "latin1")],
  ["word.json", "commonjs", 'import "./word.json";', Buffer.from('"é"', "latin1")],
  ["word.txt", "commonjs", 'import a from "./word.txt" with { type: "text" }; a;', Buffer.from("é", "latin1")],
])("%s that is not UTF-8 is refused every way, in a project of type %s", async (file, type, source, bytes) => {
  const shop = project({ "package.json": json({ type }), "jobs.ts": source, [file]: bytes });
  const cause = `${shop.path(file)} is not UTF-8`;
  expect(await shop.run(["a"])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  for (const forImage of [false, true]) {
    await expect(buildBundle(shop.path("jobs.ts"), { forImage })).rejects.toThrow(cause);
  }
});
