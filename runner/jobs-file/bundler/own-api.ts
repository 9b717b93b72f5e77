import { dirname } from "node:path";
import type { Plugin } from "esbuild";
import { runJobPath } from "../run-job-path.js";

/** Bundles the API of the cronward that is building, under a name that does not tell where that is installed. */
export const ownApi: Plugin = {
  name: "own-api",
  setup(build) {
    build.onResolve({ filter: /^cronward$/ }, () => ({ path: "api", namespace: "cronward" }));
    build.onLoad({ filter: /^api$/, namespace: "cronward" }, async () => {
      // A build of its own, since the one for an image leaves packages out.
      const { outputFiles } = await build.esbuild.build({
        stdin: { contents: 'export * from "cronward";', resolveDir: dirname(runJobPath()) },
        absWorkingDir: dirname(runJobPath()),
        bundle: true,
        platform: "node",
        format: "esm",
        logLevel: "silent",
        write: false,
      });
      return { contents: outputFiles[0]!.text };
    });
  },
};
