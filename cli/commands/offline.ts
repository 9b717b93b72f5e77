import { Option, type Command } from "commander";
import { positiveInteger, repeated, writtenTime } from "../flag-values.js";
import type { RenderOptions } from "../manifests/render.js";
import type { NextOptions } from "../next.js";
import { examples, outputOption } from "../options.js";

export function addOfflineCommands(program: Command): void {
  program
    .command("next")
    .description("show when a schedule runs, or the jobs of a file")
    .argument("[schedule]", "a cron expression, a macro or an every… name")
    .addOption(
      new Option("-f, --filename <file>", "a manifest, a jobs file, or - for standard input; may be repeated")
        .argParser(repeated)
        .conflicts(["timeZone", "name"]),
    )
    .option("--time-zone <zone>", "an IANA zone", "UTC")
    .option("--after <time>", "start after this time; without an offset, in that zone (default: now)", writtenTime)
    .option("--count <number>", "how many runs", positiveInteger, 5)
    .option("--name <name>", "the job, which gives H its value", "example")
    .option("-n, --namespace <name>", "its namespace", "default")
    .addOption(outputOption())
    .addHelpText(
      "after",
      examples(
        'cronward next "0 3 * * MON-FRI" --time-zone Europe/Berlin',
        "cronward next -f payroll.yaml -f holidays.yaml",
      ),
    )
    .action(async (schedule: string | undefined, options: NextOptions & { filename?: string[] }, command: Command) => {
      const { filename } = options;
      if (schedule !== undefined && !filename) return (await import("../next.js")).next(schedule, options);
      if (schedule === undefined && filename) return (await import("../preview/preview.js")).preview(filename, options);
      command.error("error: give either a schedule, or -f before each file");
    });

  program
    .command("render")
    .description("print the CronJob that a ScheduledJob becomes")
    .requiredOption("-f, --filename <file>", "the manifest, or - for standard input")
    .option("-n, --namespace <name>", "for a manifest that names none; H depends on it", "default")
    .option("--runner-image <image>", "the runner image, as the chart sets it", `cronward-runner:${program.version()}`)
    .addOption(outputOption())
    .addHelpText("after", examples("cronward render -f nightly-cleanup.yaml"))
    .action(async (options: RenderOptions) => (await import("../manifests/render.js")).render(options));
}
