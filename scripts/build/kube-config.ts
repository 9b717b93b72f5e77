// We need one class of @kubernetes/client-node, whose index loads about a thousand generated modules.
// So they are left out, and in the CLI that class gets a bundle of its own, which only cluster commands load.
import type { Plugin } from "esbuild";

export const KUBE_CONFIG_ENTRY = "@kubernetes/client-node/dist/config.js";
export const KUBE_CONFIG_BUNDLE = "kube-config.cjs";

function substitute(name: string, filter: RegExp, contents: string): Plugin {
  return {
    name,
    setup(build) {
      build.onResolve({ filter }, ({ path, resolveDir }) => ({ path, namespace: name, pluginData: resolveDir }));
      build.onLoad({ filter, namespace: name }, ({ pluginData }) => ({ contents, resolveDir: pluginData as string }));
    },
  };
}

/** config.js imports the index of every generated API for the sake of two names. */
export const withoutGeneratedApis = substitute(
  "without-generated-apis",
  /^\.\/gen\/index\.js$/,
  `export { createConfiguration } from "./gen/configuration.js"; export { ServerConfiguration } from "./gen/servers.js";`,
);

/** Importing any other value from client-node fails the build. */
export const useKubeConfigBundle = substitute(
  "use-kube-config-bundle",
  /^@kubernetes\/client-node(\/dist\/config\.js)?$/,
  `export { KubeConfig } from "./${KUBE_CONFIG_BUNDLE}";`,
);
