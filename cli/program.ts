import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addActingCommands } from "./commands/acting.js";
import { addAuditingCommands } from "./commands/auditing.js";
import { addCompletionCommands } from "./commands/completion.js";
import { addInspectingCommands } from "./commands/inspecting.js";
import { addLocalCommands } from "./commands/local.js";
import { addMigratingCommands } from "./commands/migrating.js";
import { addOfflineCommands } from "./commands/offline.js";
import { addShippingCommands } from "./commands/shipping.js";
import { examples } from "./options.js";

/** Each command loads its code when it runs, so that `--help` and the offline commands start fast. */
export function createProgram(name: string): Command {
  const program = new Command(name)
    .description("Recurring jobs on Kubernetes, with a verdict for every occurrence.")
    .version(manifest.version)
    .showHelpAfterError("Add --help to see the usage and an example.")
    .addHelpText("after", examples("cronward list -A", "cronward dashboard", "cronward help trigger"))
    .exitOverride();
  addInspectingCommands(program.commandsGroup("On a cluster:"));
  addActingCommands(program);
  addShippingCommands(program.commandsGroup("Jobs as code:"));
  addLocalCommands(program);
  addAuditingCommands(program.commandsGroup("Moving in and out:"));
  addMigratingCommands(program);
  addOfflineCommands(program.commandsGroup("Offline:"));
  addCompletionCommands(program);
  return program;
}
