// Node imports this before a jobs file's source. It starts tsx, and adds what makes the source mean what a build does.
// That rests on how tsx works inside, so package.json pins its version.
import Module, { createRequire } from "node:module";
import { readTsconfig } from "../compile/tsconfig.js";
import { load, resolve } from "./import-hooks.js";
import { keepPreloadFailure } from "./preload-failure.js";
import { TSX_TSCONFIG } from "./prepare.js";
import { hookRequire } from "./require-hooks.js";

const node = Module as typeof Module & { registerHooks?: (hooks: object) => unknown };
const { register, registerHooks } = node;

/** A module for Node's hooks thread. */
function exporting(hook: "load" | "resolve"): string {
  const file = new URL("source-hooks.mjs", import.meta.url);
  return `data:text/javascript,${encodeURIComponent(`export { ${hook} } from ${JSON.stringify(file)};`)}`;
}

// The last hook to be registered runs first. Our `resolve` must come before that of tsx, and our `load` must feed it.
// That takes hooks of the same kind, which tsx chooses by the version of Node. So we wait for it to register its own.
node.register = (...args: unknown[]) => {
  register(exporting("load"));
  Reflect.apply(register, node, args);
  register(exporting("resolve"));
};
node.registerHooks &&= (hooks) => {
  registerHooks!({ load });
  const handle = registerHooks!(hooks);
  registerHooks!({ resolve });
  return handle;
};
await startTsx().then(hookRequire, keepPreloadFailure);
Object.assign(node, { register }, registerHooks && { registerHooks });

async function startTsx(): Promise<void> {
  try {
    // The half of tsx that reads the tsconfig first. Under `import`, Node 20 would exit on its error, caught or not.
    createRequire(import.meta.url)("tsx/cjs");
  } catch (error) {
    // If the tsconfig is at fault, this throws an error that names it.
    if (TSX_TSCONFIG) readTsconfig(TSX_TSCONFIG);
    throw error;
  }
  // @ts-expect-error It has no types, and no exports that we use.
  await import("tsx");
}
