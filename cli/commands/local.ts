import { Argument, Option, type Command } from "commander";
import { LOCAL_ENVIRONMENT, RUN_ENVIRONMENT } from "../../core/runner-contract.js";
import type { LocalOptions, TickerOptions } from "../../local/options.js";
import { positiveInteger, wholeNumber, writtenTime } from "../flag-values.js";
import type { DescribeOptions } from "../local/describe.js";
import type { HistoryOptions } from "../local/history.js";
import type { ListOptions } from "../local/list.js";
import type { LogsOptions } from "../local/logs.js";
import type { MarkOptions } from "../local/marking.js";
import type { RerunOptions } from "../local/rerun.js";
import type { StopOptions } from "../local/stop.js";
import type { TriggerOptions } from "../local/trigger.js";
import {
  clearOption,
  examples,
  listOutputOption,
  onlyOption,
  outputOption,
  payloadOption,
  timeoutOption,
  withEndOptions,
} from "../options.js";

/** Adds a command that takes the jobs file and the state directory. */
type AddCommand = (name: string) => Command;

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
  addSchedulers(withJobs);
  addInspecting(withJobs);
  addActing(withJobs);
}

function addSchedulers(withJobs: AddCommand): void {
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
}

function addInspecting(withJobs: AddCommand): void {
  withJobs("list")
    .description("Show the jobs: what runs or waits, the last success and the next run.")
    .option("--failing", "only the jobs that have failed since their last success")
    .addOption(listOutputOption())
    .addHelpText("after", examples("cronward local list --failing", "cronward local list -o json"))
    .action(async (options: ListOptions) => (await import("../local/list.js")).list(options));

  withJobs("describe")
    .description("Show one job: what it is doing, its chain, its last runs, and who is told.")
    .argument("<name>", "the job")
    .option("--at <time>", "the occurrence to draw the chain for (default: the newest)", writtenTime)
    .addOption(outputOption())
    .addHelpText("after", examples("cronward local describe backup"))
    .action(async (name: string, options: DescribeOptions) =>
      (await import("../local/describe.js")).describe(name, options),
    );

  withJobs("history")
    .description("Show the open runs and recent verdicts of a job, or of all.")
    .argument("[name]", "the job")
    .addOption(outputOption())
    .option("--include-open", "with -o: add the runs that have no verdict yet, as the table does")
    .addHelpText("after", examples("cronward local history backup"))
    .action(async (name: string | undefined, options: HistoryOptions) =>
      (await import("../local/history.js")).history(name, options),
    );

  withJobs("logs")
    .description("Print the log of a job's latest run.")
    .argument("<name>", "the job")
    .option("-f, --follow", "follow the log until the run ends, waiting for a first run if need be")
    .option("--run <id>", "an earlier run, by the ID that `history` shows")
    .addHelpText("after", examples("cronward local logs backup -f"))
    .action(async (name: string, options: LogsOptions) => (await import("../local/logs.js")).logs(name, options));
}

function addActing(withJobs: AddCommand): void {
  withJobs("trigger")
    .summary("Run a job now.")
    .description("Run a job now, once its lock is free. A running ticker starts it; without one, it runs here.")
    .argument("<name>", "the job")
    .option("--wait", "stream the log, and exit with the run's result, also if a ticker runs it")
    .addOption(onlyOption())
    .addOption(payloadOption())
    .addHelpText("after", examples("cronward local trigger backup --wait"))
    .action(async (name: string, options: TriggerOptions) =>
      (await import("../local/trigger.js")).trigger(name, options),
    );

  withJobs("stop")
    .summary("End a run, and keep its log.")
    .description(
      "End a running or waiting run. Its log is kept, its verdict is Failed (Stopped), and nobody is alerted.",
    )
    .argument("<name>", "the job")
    .option("--run <id>", "the run (default: the one that runs, or else the one that waits)")
    .addOption(timeoutOption())
    .addHelpText("after", examples("cronward local stop backup"))
    .action(async (name: string, options: StopOptions) => (await import("../local/stop.js")).stop(name, options));

  withJobs("rerun")
    .summary("Run an occurrence again.")
    .description(
      "Run an occurrence again with its own scheduled time. A running ticker starts it; without one, it runs here.",
    )
    .argument("<name>", "the job")
    .option(
      "--at <time>",
      "the occurrence (default: the latest that failed or was missed, here or further down its chain)",
      writtenTime,
    )
    .addOption(onlyOption())
    .option("--wait", "stream the log, and exit with the run's result, also if a ticker runs it")
    .addHelpText("after", examples("cronward local rerun backup --wait"))
    .action(async (name: string, options: RerunOptions) => (await import("../local/rerun.js")).rerun(name, options));

  withEndOptions(withJobs("silence"))
    .summary("Hold a job's alerts for a time.")
    .description("Hold alerts while runs go on and are recorded. If the job still fails at the end, one alert says so.")
    .argument("<name>", "the job")
    .option("--reason <text>", "why it is silenced")
    .addOption(clearOption())
    .addHelpText("after", examples('cronward local silence backup --for 2h --reason "the fix is on its way"'))
    .action(async (name: string, options: MarkOptions & { clear?: boolean }, command: Command) => {
      if (!(options.for ?? options.until ?? options.clear)) command.error("error: give --for, --until or --clear");
      const { silence, clearSilence } = await import("../local/silence.js");
      return (options.clear ? clearSilence : silence)(name, options);
    });

  withEndOptions(withJobs("toggle"))
    .summary("Turn scheduling off or on.")
    .description(
      "Turn scheduling off or on, for one job or for all. Running jobs finish, and manual runs still work. With --for or --until, the pause ends by itself.",
    )
    .addArgument(new Argument("<position>", "what to do with scheduling").choices(["enable", "disable"]))
    .argument("[name]", "one job")
    .option("--reason <text>", "why it is disabled")
    .addHelpText(
      "after",
      examples(
        'cronward local toggle disable --for 2h --reason "database migration"',
        "cronward local toggle enable backup",
      ),
    )
    .action(
      async (position: "enable" | "disable", name: string | undefined, options: MarkOptions, command: Command) => {
        if (position === "enable" && (options.for ?? options.until))
          command.error("error: only disable takes --for or --until");
        return (await import("../local/toggle.js"))[position](name, options);
      },
    );
}
