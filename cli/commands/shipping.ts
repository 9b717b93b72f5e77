import { Option, type Command } from "commander";
import { examples, jobsFileOption, outputOption, withClusterOptions, type OutputOptions } from "../options.js";
import type { ApplyOptions } from "../shipping/apply.js";
import type { BuildOptions } from "../shipping/build.js";
import type { ReleaseOptions } from "../shipping/release.js";

function withReleaseOptions(command: Command): Command {
  return command
    .addOption(jobsFileOption())
    .option("--project <name>", "whose jobs these are (default: the name in package.json)")
    .option("--image <image>", "run the jobs from this image instead of a bundle");
}

export function addShippingCommands(program: Command): void {
  program
    .command("build")
    .description("bundle the jobs file and its dependencies")
    .addOption(jobsFileOption())
    .addOption(new Option("--for-image", "leave npm packages out, for an image that installs them"))
    .option("--out <file>", "where to write it (default: jobs.bundle.mjs beside the jobs file)")
    .addHelpText("after", examples("cronward build", "cronward build --for-image"))
    .action(async (options: BuildOptions) => (await import("../shipping/build.js")).build(options));

  withReleaseOptions(program.command("manifests"))
    .description("print the bundle's ConfigMap and the ScheduledJobs")
    .option("-n, --namespace <name>", "the namespace to write into them")
    .addOption(outputOption())
    .addHelpText("after", examples("cronward manifests -n shop > deploy/jobs.yaml"))
    .action(async (options: ReleaseOptions & OutputOptions) =>
      (await import("../shipping/manifests.js")).manifests(options),
    );

  withClusterOptions(withReleaseOptions(program.command("apply")))
    .description("put the jobs file on the cluster")
    .option("--prune", "delete the jobs that left this file, and its unused bundles")
    .option("--dry-run", "show what would change, and change nothing")
    .addHelpText("after", examples("cronward apply -n shop --prune --dry-run", "cronward apply -n shop --prune"))
    .action(async (options: ApplyOptions) => (await import("../shipping/apply.js")).apply(options));
}
