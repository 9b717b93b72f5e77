import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };

/** Each command loads its code when it runs, so that `--help` and the offline commands start fast. */
export function createProgram(): Command {
  const program = new Command("cronward")
    .description("Recurring jobs on Kubernetes, with a verdict for every occurrence.")
    .version(manifest.version)
    .exitOverride();
  return program;
}
