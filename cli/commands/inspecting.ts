import { Option, type Command } from "commander";
import type { DescribeOptions } from "../cluster/describe.js";
import type { HistoryOptions } from "../cluster/history.js";
import type { ListOptions } from "../cluster/list.js";
import type { LogsOptions } from "../cluster/logs.js";
import type { DashboardOptions } from "../cluster/dashboard.js";
import { pastTime, portNumber, writtenTime } from "../flag-values.js";
import {
  allNamespacesOption,
  ARCHIVE_FLAGS,
  examples,
  operatorNamespaceOption,
  listOutputOption,
  outputOption,
  selectorOption,
  verdictOption,
  withArchiveOptions,
  withClusterOptions,
  type InstallationOptions,
  type OutputOptions,
} from "../options.js";

function withOneOrSeveralJobs(command: Command): Command {
  return withArchiveOptions(withClusterOptions(command))
    .argument("[name]", "the job, also one that only the archive still knows")
    .addOption(selectorOption())
    .addOption(allNamespacesOption().conflicts("namespace"))
    .hook("preAction", () => {
      const { selector, allNamespaces } = command.opts<LogsOptions>();
      const isNamed = command.processedArgs[0] !== undefined;
      const isSeveral = Boolean(selector ?? allNamespaces);
      if (isNamed && isSeveral) command.error("error: a name takes -n, and neither -l nor -A");
      if (!isNamed && !isSeveral) command.error("error: give a job's name, -l or -A");
    });
}

export function addInspectingCommands(program: Command): void {
  withClusterOptions(program.command("list"))
    .description("show the jobs: what runs or waits, the last success and the next run")
    .addOption(allNamespacesOption())
    .addOption(selectorOption())
    .option("--failing", "only the jobs that have failed since their last success, or are not Ready")
    .option("-w, --watch", "keep showing the jobs as they change")
    .addOption(listOutputOption())
    .addHelpText("after", examples("cronward list -A --failing", "cronward list -l team=billing --watch"))
    .action(async (options: ListOptions) => (await import("../cluster/list.js")).list(options));

  withClusterOptions(program.command("describe"))
    .description("show one job: what it is doing, its chain, its last runs, and who is told")
    .argument("<name>", "the job")
    .option("--at <time>", "the occurrence to draw the chain for (default: the newest)", writtenTime)
    .addOption(outputOption())
    .addHelpText(
      "after",
      examples("cronward describe nightly-cleanup -n shop", "cronward describe invoice --at 2026-11-30"),
    )
    .action(async (name: string, options: DescribeOptions) =>
      (await import("../cluster/describe.js")).describe(name, options),
    );

  withOneOrSeveralJobs(program.command("history"))
    .summary("show a job's open runs and recent verdicts, or a range of the archive")
    .description(
      "Show a job's open runs and recent verdicts. With a range, a filter, several jobs or CSV, read the archive, or without one what the cluster holds.",
    )
    .option("--since <time>", "a date or a time in the job's zone, or how long ago, such as 90d or 12h", pastTime)
    .option("--until <time>", "likewise; a date includes that day", pastTime)
    .addOption(verdictOption())
    .addOption(new Option("--actions", "who triggered, stopped, paused or silenced, and when").conflicts("verdict"))
    .addOption(
      new Option("--by-day", "count each day's verdicts, and mark the days with no success").conflicts([
        "verdict",
        "actions",
      ]),
    )
    .addOption(outputOption().choices(["json", "yaml", "csv"]))
    .addOption(
      new Option("--include-open", "with -o: put the runs that have no verdict yet first, as the table does").conflicts(
        [...ARCHIVE_FLAGS, "selector", "allNamespaces"],
      ),
    )
    .hook("preAction", (command) => {
      const { includeOpen, output } = command.opts<HistoryOptions>();
      if (includeOpen && output === "csv") command.error("error: --include-open takes -o json or -o yaml");
    })
    .addHelpText(
      "after",
      examples(
        "cronward history nightly-cleanup -n shop",
        "cronward history backup --since 90d --by-day",
        "cronward history backup --since 90d --actions",
        "cronward history -A --since 12h --verdict failed,missed",
        "cronward history -l team=billing --since 2026-01-01 --until 2026-03-31 -o csv",
      ),
    )
    .action(async (name: string | undefined, options: HistoryOptions) =>
      (await import("../cluster/history.js")).history(name, options),
    );

  const ofOneJob = (option: Option): Option => option.conflicts(["selector", "allNamespaces"]);
  withOneOrSeveralJobs(program.command("logs"))
    .description("print the log of a job's latest run, from the archive if its pod is gone")
    .addOption(
      ofOneJob(new Option("-f, --follow", "follow the log until the run ends, waiting for a first run if need be")),
    )
    .addOption(ofOneJob(new Option("--run <job>", "an earlier run, by the Job's name that `history` shows")))
    .addHelpText(
      "after",
      examples(
        "cronward logs nightly-cleanup -f",
        "cronward logs backup --run backup-30197700",
        "cronward logs -l team=billing",
      ),
    )
    .action(async (name: string | undefined, options: LogsOptions) =>
      (await import("../cluster/logs.js")).logs(name, options),
    );

  withArchiveOptions(withClusterOptions(program.command("dashboard")))
    .summary("see every job in the browser")
    .description(
      "Serve a page on this machine, with your own permissions, and print its URL. It shows every namespace that you may see, unless you give -n.",
    )
    .addOption(allNamespacesOption().conflicts("namespace"))
    .option("--port <number>", "the port on 127.0.0.1 (default: a free one)", portNumber)
    .option("--actions", "add buttons to run, rerun, stop, silence and pause")
    .addHelpText("after", examples("cronward dashboard", "cronward dashboard -n shop --port 8400"))
    .action(async (options: DashboardOptions) => (await import("../cluster/dashboard.js")).dashboard(options));

  withClusterOptions(program.command("doctor"))
    .description("check the installation and the jobs, and exit with 1 if something is wrong")
    .addOption(allNamespacesOption())
    .addOption(operatorNamespaceOption())
    .addOption(outputOption())
    .addHelpText("after", examples("cronward doctor"))
    .action(async (options: InstallationOptions & OutputOptions) =>
      (await import("../cluster/doctor.js")).doctor(options),
    );
}
