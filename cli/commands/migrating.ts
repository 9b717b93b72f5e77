import { InvalidArgumentError, Option, type Command } from "commander";
import { repeated, writtenTime } from "../flag-values.js";
import type { EjectOptions } from "../migration/eject.js";
import type { CalendarOptions } from "../migration/import-calendar.js";
import type { ImportOptions } from "../migration/import.js";
import { allNamespacesOption, examples, outputOption, selectorOption, withClusterOptions } from "../options.js";

const FOR_JOBS = [
  "filename",
  "crontab",
  "adopt",
  "observe",
  "selector",
  "emailOnFailure",
  "image",
  "system",
  "timeZone",
  "allNamespaces",
];

function day(text: string): number {
  if (!/^\d{4}-\d\d-\d\d$/.test(text.trim())) throw new InvalidArgumentError("Give a date, such as 2030-12-31.");
  return writtenTime(text).asUtc;
}

export function addMigratingCommands(program: Command): void {
  withClusterOptions(program.command("import"))
    .summary("print ScheduledJobs for CronJobs or a crontab, or a Calendar for an .ics file")
    .description(
      "Print ScheduledJobs for the CronJobs in files or on the cluster, or for a crontab. Or print a Calendar for an iCalendar file. It changes nothing.",
    )
    .argument("[name...]", "CronJobs on the cluster (default: all of the namespace)")
    .option("-f, --filename <file>", "a manifest, or - for standard input; may be repeated", repeated)
    .addOption(selectorOption("CronJobs").conflicts(["filename", "crontab"]))
    .addOption(
      new Option("--observe", "have each only watch its CronJob, which stays as it is").conflicts(["adopt", "crontab"]),
    )
    .option("--adopt", "mark each to take over the live CronJob in place when it is applied")
    .option("--email-on-failure <address>", "who is told when any of them fails; may be repeated", repeated)
    .addOption(new Option("--crontab <file>", "a crontab, or - for standard input").conflicts(["filename", "adopt"]))
    .option("--image <image>", "with --crontab: the image that holds the commands (default: none, for local mode)")
    .option("--system", "with --crontab: it has a user column, as /etc/crontab does")
    .option("--time-zone <zone>", "with --crontab: the machine's zone (default: this one's, or UTC with --image)")
    .addOption(new Option("--calendar <file>", "an iCalendar file, or - for standard input").conflicts(FOR_JOBS))
    .option("--name <name>", "with --calendar: the Calendar's name (default: the file's)")
    .option("--from <date>", "with --calendar: the first day (default: last year's, for what repeats for ever)", day)
    .option("--until <date>", "with --calendar: the last day; needed if an event repeats for ever", day)
    .addOption(allNamespacesOption())
    .addOption(outputOption())
    .addHelpText(
      "after",
      examples(
        "cronward import --observe -A --email-on-failure oncall@example.com | kubectl apply -f -",
        "cronward import -f cronjobs.yaml --email-on-failure oncall@example.com > jobs.yaml",
        "cronward import backup -n shop --adopt | kubectl apply -f -",
        "crontab -l | cronward import --crontab - > jobs.yaml",
        "crontab -l | cronward import --crontab - --image registry.example.com/tools:1",
        "cronward import --calendar holidays.ics --name bank-holidays --until 2030-12-31",
      ),
    )
    .action(async (names: string[], options: ImportOptions & CalendarOptions, command: Command) => {
      const { crontab, filename, image, system, timeZone, calendar, name, from, until } = options;
      if (calendar !== undefined) {
        if (names.length > 0) command.error("error: --calendar takes one file. Name the Calendar with --name");
        return (await import("../migration/import-calendar.js")).importCalendar(calendar, options);
      }
      if ((name ?? from ?? until) !== undefined) command.error("error: --name, --from and --until need --calendar");
      if (image === "") command.error("error: --image is empty. Leave it out to get jobs for local mode");
      if (!crontab && (image ?? system ?? timeZone))
        command.error("error: --image, --system and --time-zone need --crontab");
      if (names.length > 0 && (crontab ?? filename))
        command.error("error: give names or files, not both, and -f before each file");
      if (names.length > 0 && options.selector) command.error("error: give names or -l, not both");
      return (await import("../migration/import.js")).importJobs(names, options);
    });

  withClusterOptions(program.command("eject"))
    .description("remove a ScheduledJob, and leave its CronJob running as a plain one")
    .argument("<name>", "the job")
    .option("--dry-run", "say what would be lost, and change nothing")
    .addHelpText("after", examples("cronward eject nightly-cleanup --dry-run"))
    .action(async (name: string, options: EjectOptions) =>
      (await import("../migration/eject.js")).eject(name, options),
    );
}
