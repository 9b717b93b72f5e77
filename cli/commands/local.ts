import { Argument, Option, type Command } from "commander";
import { LOCAL_ENVIRONMENT, RUN_ENVIRONMENT } from "../../core/runner-contract.js";
import type { LocalOptions, TickerOptions } from "../../local/options.js";
import { examples, jobsFileOption, outputOption, positiveInteger, type OutputOptions } from "../options.js";

const stateDirOption = (): Option =>
  new Option("--state-dir <directory>", "where the state and the locks are kept")
    .env(LOCAL_ENVIRONMENT.stateDirectory)
    .default("var");

export function addLocalCommands(program: Command): void {
  const local = program
    .command("local")
    .description("schedule a jobs file on this machine, with no cluster")
    .addHelpText("after", examples("cronward local ticker"));
  const withJobs = (name: string): Command =>
    local.command(name).addOption(jobsFileOption().env(RUN_ENVIRONMENT.jobsFile)).addOption(stateDirOption());

  withJobs("run")
    .description("Run the jobs that are due now. Call it every minute, from the system crontab.")
    .addHelpText("after", examples("* * * * * cd /srv/shop && npx cronward local run >> cronward.log 2>&1"))
    .action(async (options: LocalOptions) => (await import("../../local/schedule.js")).runOnce(options));

  withJobs("ticker")
    .description("Stay running, and run the jobs that are due every minute.")
    .option("--workers <count>", "how many runs go on at once (default: no limit)", positiveInteger)
    .option("--max-jobs <count>", "exit after this many runs", positiveInteger)
    .option("--max-runtime <seconds>", "start no run after this long, and exit", positiveInteger)
    .addHelpText("after", examples("cronward local ticker --workers 4 --max-runtime 3600"))
    .action(async (options: TickerOptions) => (await import("../../local/schedule.js")).runTicker(options));

  withJobs("list")
    .description("Show each job, its last verdict and its next run.")
    .addOption(outputOption())
    .addHelpText("after", examples("cronward local list", "cronward local list -o json"))
    .action(async (options: LocalOptions & OutputOptions) => (await import("../local/list.js")).list(options));

  local
    .command("toggle")
    .description("Turn scheduling off or on. Running jobs finish, and run-job still works.")
    .addArgument(new Argument("<position>", "what to do with scheduling").choices(["enable", "disable"]))
    .option("--reason <text>", "why it is disabled")
    .addOption(stateDirOption())
    .addHelpText("after", examples('cronward local toggle disable --reason "database migration"'))
    .action(async (position: "enable" | "disable", options: { stateDir: string; reason?: string }) =>
      (await import("../local/toggle.js")).toggle(position, options),
    );
}
