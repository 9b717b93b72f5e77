import { Argument, Option, type Command } from "commander";
import type { BackfillOptions } from "../cluster/backfill.js";
import type { ToggleOptions } from "../cluster/toggle.js";
import type { TriggerOptions } from "../cluster/trigger.js";
import {
  allNamespacesOption,
  examples,
  jsonValue,
  operatorNamespaceOption,
  outputOption,
  positiveInteger,
  withClusterOptions,
  writtenTime,
  type ClusterOptions,
  type OutputOptions,
} from "../options.js";

export function addActingCommands(program: Command): void {
  withClusterOptions(program.command("trigger"))
    .summary("run a job now")
    .description("Run a job now, once its lock is free. This works while it is disabled or suspended too.")
    .argument("<name>", "the job")
    .option("--wait", "stream the log, and exit with the run's result")
    .option("--payload <json>", "the payload for this run", jsonValue)
    .addHelpText("after", examples("cronward trigger nightly-cleanup --wait"))
    .action(async (name: string, options: TriggerOptions) =>
      (await import("../cluster/trigger.js")).trigger(name, options),
    );

  withClusterOptions(program.command("backfill"))
    .summary("run a job for a past range of its schedule")
    .description("Run a job for each occurrence in a past range, in order. The operator does the work.")
    .argument("<name>", "the job")
    .option("--from <time>", "the start of the range; without an offset, in the job's zone", writtenTime)
    .option("--to <time>", "its end, which is included; a date includes that day", writtenTime)
    .option("--dry-run", "list the occurrences, and run nothing")
    .addOption(new Option("--cancel", "stop the backfill that is under way").conflicts(["from", "to", "dryRun"]))
    .addHelpText("after", examples("cronward backfill daily-report --from 2026-11-01 --to 2026-11-30 --dry-run"))
    .action(async (name: string, options: BackfillOptions & { cancel?: boolean }, command: Command) => {
      const { backfill, cancelBackfill } = await import("../cluster/backfill.js");
      if (options.cancel) return cancelBackfill(name, options);
      if (!("from" in options && "to" in options)) command.error("error: give both --from and --to");
      return backfill(name, options);
    });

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

  withClusterOptions(program.command("test-alert"))
    .summary("send a test to a job's recipients and channels")
    .description(
      "Have the operator send a marked sample to the job's recipients and channels, and print what each server answered. It exits with 1 unless all took it.",
    )
    .argument("<name>", "the job")
    .addOption(outputOption())
    .addHelpText("after", examples("cronward test-alert nightly-cleanup"))
    .action(async (name: string, options: ClusterOptions & OutputOptions) =>
      (await import("../cluster/test-alert.js")).testAlert(name, options),
    );
}
