import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addActingCommands } from "./commands/acting.js";
import { addInspectingCommands } from "./commands/inspecting.js";
import { addMigratingCommands } from "./commands/migrating.js";
import { addOfflineCommands } from "./commands/offline.js";
import { addShippingCommands } from "./commands/shipping.js";
import { addLocalCommands } from "./local/commands.js";

/** Each command loads its code when it runs, so that `--help` and the offline commands start fast. */
export function createProgram(): Command {
  const program = new Command("cronward")
    .description("Recurring jobs on Kubernetes, with a verdict for every occurrence.")
    .version(manifest.version)
    .exitOverride();
  addInspectingCommands(program.commandsGroup("On a cluster:"));
  addActingCommands(program);
  addShippingCommands(program.commandsGroup("Jobs as code:"));
  addLocalCommands(program);
  addMigratingCommands(program.commandsGroup("Moving in and out:"));
  addOfflineCommands(program.commandsGroup("Offline:"));
  return program;
}
