import { Argument, type Command } from "commander";
import type { ToggleOptions } from "../cluster/toggle.js";
import {
  allNamespacesOption,
  examples,
  operatorNamespaceOption,
  positiveInteger,
  withClusterOptions,
} from "../options.js";

export function addActingCommands(program: Command): void {
  withClusterOptions(program.command("toggle"))
    .summary("disable or enable scheduling")
    .description(
      "Disable or enable scheduling, and wait until that has taken effect: for a job, for the namespace given with -n, or else for everything.",
    )
    .addArgument(new Argument("<action>").choices(["enable", "disable"]))
    .argument("[name]", "one job")
    .addOption(allNamespacesOption().conflicts("namespace"))
    .option("--reason <text>", "why; shown on each job")
    .option("--timeout <seconds>", "how long to wait", positiveInteger, 120)
    .addOption(operatorNamespaceOption())
    .addHelpText(
      "after",
      examples(
        'cronward toggle disable --reason "database migration"',
        "cronward toggle disable -n shop",
        "cronward toggle enable nightly-cleanup",
      ),
    )
    .action(async (action: "enable" | "disable", name: string | undefined, options: ToggleOptions) =>
      (await import("../cluster/toggle.js")).toggle(action, name, options),
    );
}
