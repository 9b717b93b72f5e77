// Node imports this before a jobs file's source. It starts tsx, and adds what makes the source mean what a build does.
// That rests on how tsx works inside, so package.json pins its version.
import Module from "node:module";
import { load, resolve } from "./import-hooks.js";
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
// @ts-expect-error It has no types, and no exports that we use.
await import("tsx");
Object.assign(node, { register }, registerHooks && { registerHooks });

hookRequire();
