import type { Command } from "commander";
import type { DescribeOptions } from "../cluster/describe.js";
import type { HistoryOptions } from "../cluster/history.js";
import type { ListOptions } from "../cluster/list.js";
import type { LogsOptions } from "../cluster/logs.js";
import type { DashboardOptions } from "../cluster/dashboard.js";
import {
  allNamespacesOption,
  examples,
  operatorNamespaceOption,
  listOutputOption,
  outputOption,
  portNumber,
  selectorOption,
  withClusterOptions,
  writtenTime,
  type InstallationOptions,
  type OutputOptions,
} from "../options.js";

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

  withClusterOptions(program.command("history"))
    .description("show a job's open runs and recent verdicts")
    .argument("<name>", "the job")
    .addOption(outputOption())
    .option("--include-open", "with -o: put the runs that have no verdict yet first, as the table does")
    .addHelpText("after", examples("cronward history nightly-cleanup -n shop"))
    .action(async (name: string, options: HistoryOptions) =>
      (await import("../cluster/history.js")).history(name, options),
    );

  withClusterOptions(program.command("logs"))
    .description("print the log of a job's latest run")
    .argument("<name>", "the job")
    .option("-f, --follow", "follow the log until the run ends, waiting for a first run if need be")
    .option("--run <job>", "an earlier run, by the Job's name that `history` shows")
    .addHelpText("after", examples("cronward logs nightly-cleanup -f"))
    .action(async (name: string, options: LogsOptions) => (await import("../cluster/logs.js")).logs(name, options));

  withClusterOptions(program.command("dashboard"))
    .summary("see every job in the browser")
    .description(
      "Serve a read-only page on this machine, with your own permissions, and print its URL. It shows every namespace that you may see, unless you give -n.",
    )
    .addOption(allNamespacesOption().conflicts("namespace"))
    .option("--port <number>", "the port on 127.0.0.1 (default: a free one)", portNumber)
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
