import { Argument, Option, type Command } from "commander";
import { LOCAL_ENVIRONMENT, RUN_ENVIRONMENT } from "../../core/runner-contract.js";
import type { LocalOptions, TickerOptions } from "../../local/options.js";
import type { LogsOptions } from "../local/logs.js";
import type { TriggerOptions } from "../local/trigger.js";
import { examples, jsonValue, outputOption, positiveInteger, wholeNumber, type OutputOptions } from "../options.js";

const stateDirOption = (): Option =>
  new Option("--state-dir <directory>", "where the state and the locks are kept")
    .env(LOCAL_ENVIRONMENT.stateDirectory)
    .default("var");

const jobsOption = (): Option =>
  new Option("--jobs <file>", "the jobs file, as code or as YAML (default: jobs.ts, or else jobs.yaml)").env(
    RUN_ENVIRONMENT.jobsFile,
  );

export function addLocalCommands(program: Command): void {
  const local = program
    .command("local")
    .description("schedule a jobs file on this machine, with no cluster")
    .addHelpText("after", examples("cronward local ticker"));
  const withJobs = (name: string): Command => local.command(name).addOption(jobsOption()).addOption(stateDirOption());

  withJobs("run")
    .description("Run the jobs that are due now. Call it every minute, from the system crontab.")
    .addHelpText("after", examples("* * * * * cd /srv/shop && npx cronward local run >> cronward.log 2>&1"))
    .action(async (options: LocalOptions) => (await import("../local/schedule.js")).run(options));

  withJobs("ticker")
    .description("Stay running, and run the jobs that are due every minute.")
    .option("--workers <count>", "how many runs go on at once (default: no limit)", positiveInteger)
    .option("--max-jobs <count>", "exit after this many runs", positiveInteger)
    .option("--max-runtime <seconds>", "start no run after this long, and exit", positiveInteger)
    .option("--stop-timeout <seconds>", "how long running jobs get to finish after SIGTERM", wholeNumber, 60)
    .addHelpText("after", examples("cronward local ticker --jobs jobs.yaml --workers 4"))
    .action(async (options: TickerOptions) => (await import("../local/schedule.js")).ticker(options));

  withJobs("list")
    .description("Show each job, its last verdict and its next run.")
    .addOption(outputOption())
    .addHelpText("after", examples("cronward local list", "cronward local list -o json"))
    .action(async (options: LocalOptions & OutputOptions) => (await import("../local/list.js")).list(options));

  withJobs("history")
    .description("Show the recent verdicts of a job, or of all.")
    .argument("[name]", "the job")
    .addOption(outputOption())
    .addHelpText("after", examples("cronward local history backup"))
    .action(async (name: string | undefined, options: LocalOptions & OutputOptions) =>
      (await import("../local/history.js")).history(name, options),
    );

  withJobs("logs")
    .description("Print the log of a job's latest run.")
    .argument("<name>", "the job")
    .option("-f, --follow", "follow the log until the run ends, waiting for a first run if need be")
    .option("--run <id>", "an earlier run, by the ID that `history` shows")
    .addHelpText("after", examples("cronward local logs backup -f"))
    .action(async (name: string, options: LogsOptions) => (await import("../local/logs.js")).logs(name, options));

  withJobs("trigger")
    .summary("Run a job now.")
    .description("Run a job now, once its lock is free. A running ticker starts it; without one, it runs here.")
    .argument("<name>", "the job")
    .option("--wait", "stream the log, and exit with the run's result, also if a ticker runs it")
    .option("--payload <json>", "the payload for this run", jsonValue)
    .addHelpText("after", examples("cronward local trigger backup --wait"))
    .action(async (name: string, options: TriggerOptions) =>
      (await import("../local/trigger.js")).trigger(name, options),
    );

  withJobs("toggle")
    .description("Turn scheduling off or on, for one job or for all. Running jobs finish, and manual runs still work.")
    .addArgument(new Argument("<position>", "what to do with scheduling").choices(["enable", "disable"]))
    .argument("[name]", "one job")
    .option("--reason <text>", "why it is disabled")
    .addHelpText(
      "after",
      examples('cronward local toggle disable --reason "database migration"', "cronward local toggle enable backup"),
    )
    .action(
      async (position: "enable" | "disable", name: string | undefined, options: LocalOptions & { reason?: string }) =>
        (await import("../local/toggle.js")).toggle(position, name, options),
    );
}
