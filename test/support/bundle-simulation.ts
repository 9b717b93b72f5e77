// Vitest reads each imported name through a getter, which makes the simulation several times slower than its bundle.
import { readdir, readFile, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import type { Plugin } from "vitest/config";
import { ROOT } from "../harness/paths.js";

const TESTS = join(ROOT, "test/simulation");
/** Vitest leaves what is under node_modules to Node. It is as deep as the tests, so the source maps' paths fit both. */
const BUNDLES = join(ROOT, "node_modules/.simulation");

const isTest = (path: string): boolean => dirname(path) === TESTS && path.endsWith(".test.ts");

/** What the tests share, such as the operator, goes into chunks. A worker loads and optimises those once. */
async function bundleTests(): Promise<void> {
  await rm(BUNDLES, { recursive: true, force: true });
  await build({
    entryPoints: (await readdir(TESTS)).map((name) => join(TESTS, name)).filter(isTest),
    outdir: BUNDLES,
    outExtension: { ".js": ".mjs" },
    publicPath: BUNDLES,
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    sourcemap: "linked",
  });
}

let bundled: Promise<void> | undefined;

/** Gives Vitest the bundle of each test of the simulation. */
export const bundleSimulation: Plugin = {
  name: "bundle-simulation",
  enforce: "pre",
  async load(path) {
    if (!isTest(path)) return undefined;
    await (bundled ??= bundleTests());
    const bundle = join(BUNDLES, `${basename(path, ".ts")}.mjs`);
    return { code: await readFile(bundle, "utf8"), map: await readFile(`${bundle}.map`, "utf8") };
  },
};
