import { Argument, Option, type Command } from "commander";
import type { BackfillOptions } from "../cluster/backfill.js";
import type { RerunOptions } from "../cluster/rerun.js";
import type { SilenceOptions } from "../cluster/silence.js";
import type { StopOptions } from "../cluster/stop.js";
import type { ToggleOptions } from "../cluster/toggle.js";
import type { TriggerOptions } from "../cluster/trigger.js";
import { writtenTime } from "../flag-values.js";
import {
  allNamespacesOption,
  clearOption,
  examples,
  onlyOption,
  operatorNamespaceOption,
  outputOption,
  payloadOption,
  selectorOption,
  timeoutOption,
  withClusterOptions,
  withEndOptions,
  type ClusterOptions,
  type OutputOptions,
} from "../options.js";

function withChoiceOfJobs(command: Command): Command {
  return withEndOptions(command)
    .addOption(selectorOption())
    .addOption(new Option("--all", "each job of the namespace").conflicts("selector"))
    .addOption(allNamespacesOption().conflicts("namespace"))
    .hook("preAction", () => {
      const { selector, all, allNamespaces } = command.opts<ToggleOptions>();
      const isNamed = command.processedArgs.at(-1) !== undefined;
      if (isNamed && (selector !== undefined || all)) command.error("error: give a name, -l or --all, but only one");
      if (isNamed && allNamespaces) command.error("error: a name takes -n, and not -A");
    });
}

export function addActingCommands(program: Command): void {
  withClusterOptions(program.command("trigger"))
    .summary("run a job now")
    .description("Run a job now, once its lock is free. This works while it is disabled or suspended too.")
    .argument("<name>", "the job")
    .option("--wait", "stream the log, and exit with the run's result; in a chain, follow each step")
    .addOption(onlyOption())
    .addOption(payloadOption())
    .addHelpText("after", examples("cronward trigger nightly-cleanup --wait"))
    .action(async (name: string, options: TriggerOptions) =>
      (await import("../cluster/trigger.js")).trigger(name, options),
    );

  withClusterOptions(program.command("stop"))
    .summary("end a run, and keep its log")
    .description(
      "End a running or waiting run. Its log is kept, its verdict is Failed (Stopped), and nobody is alerted.",
    )
    .argument("<name>", "the job")
    .option("--run <job>", "the run's Job (default: the one that runs, or else the one that waits)")
    .addOption(timeoutOption())
    .addHelpText("after", examples("cronward stop nightly-cleanup"))
    .action(async (name: string, options: StopOptions) => (await import("../cluster/stop.js")).stop(name, options));

  withClusterOptions(program.command("rerun"))
    .summary("run an occurrence again")
    .description(
      "Run an occurrence again with its own scheduled time, once the lock is free. This works in a pause too. Without --at, a chain resumes at the step that failed.",
    )
    .argument("<name>", "the job")
    .option("--at <time>", "the occurrence (default: the latest that failed or was missed)", writtenTime)
    .option("--wait", "stream the log, and exit with the run's result; in a chain, follow each step")
    .addOption(onlyOption())
    .addHelpText(
      "after",
      examples("cronward rerun daily-report --wait", "cronward rerun daily-report --at 2026-11-30T03:00"),
    )
    .action(async (name: string, options: RerunOptions) => (await import("../cluster/rerun.js")).rerun(name, options));

  withChoiceOfJobs(withClusterOptions(program.command("silence")))
    .summary("hold a job's alerts for a time")
    .description("Hold alerts while runs go on and are recorded. If a job still fails at the end, one alert says so.")
    .argument("[name]", "one job")
    .option("--reason <text>", "why; shown on each job")
    .addOption(clearOption())
    .addOption(timeoutOption())
    .addHelpText(
      "after",
      examples(
        'cronward silence daily-report --for 2h --reason "the fix is on its way"',
        "cronward silence -l team=billing --clear",
      ),
    )
    .action(async (name: string | undefined, options: SilenceOptions & { clear?: boolean }, command: Command) => {
      if (!(name ?? options.selector ?? options.all)) command.error("error: give a name, -l or --all");
      if (!(options.for ?? options.until ?? options.clear)) command.error("error: give --for, --until or --clear");
      const { silence, clearSilence } = await import("../cluster/silence.js");
      return (options.clear ? clearSilence : silence)(name, options);
    });

  withClusterOptions(program.command("backfill"))
    .summary("run a job for a past range of its schedule")
    .description("Run a job for each occurrence in a past range, in order. The operator does the work.")
    .argument("<name>", "the job")
    .option("--from <time>", "the start of the range; without an offset, in the job's zone", writtenTime)
    .option("--to <time>", "its end, which is included; a date includes that day", writtenTime)
    .option("--dry-run", "list the occurrences, and run nothing")
    .addOption(onlyOption())
    .addOption(
      new Option("--cancel", "stop the backfill that is under way").conflicts(["from", "to", "dryRun", "only"]),
    )
    .addOption(operatorNamespaceOption())
    .addHelpText("after", examples("cronward backfill daily-report --from 2026-11-01 --to 2026-11-30 --dry-run"))
    .action(async (name: string, options: BackfillOptions & { cancel?: boolean }, command: Command) => {
      const { backfill, cancelBackfill } = await import("../cluster/backfill.js");
      if (options.cancel) return cancelBackfill(name, options);
      if (!("from" in options && "to" in options)) command.error("error: give both --from and --to");
      return backfill(name, options);
    });

  withChoiceOfJobs(withClusterOptions(program.command("toggle")))
    .summary("disable or enable scheduling")
    .description(
      "Disable or enable scheduling, and wait until that has taken effect: for a job, for those chosen with -l or --all, for the namespace given with -n, or else for everything. With --for or --until, the pause ends by itself.",
    )
    .addArgument(new Argument("<action>").choices(["enable", "disable"]))
    .argument("[name]", "one job")
    .option("--reason <text>", "why; shown on each job")
    .addOption(timeoutOption())
    .addOption(operatorNamespaceOption())
    .addHelpText(
      "after",
      examples(
        'cronward toggle disable --reason "database migration"',
        "cronward toggle disable -n shop --for 2h",
        "cronward toggle disable -l team=billing --until 2027-01-04T06:00",
        "cronward toggle enable nightly-cleanup",
      ),
    )
    .action(
      async (action: "enable" | "disable", name: string | undefined, options: ToggleOptions, command: Command) => {
        if (action === "enable" && (options.for ?? options.until))
          command.error("error: only a pause takes --for or --until");
        return (await import("../cluster/toggle.js"))[action](name, options);
      },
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
