import type { Command } from "commander";
import type { RenderOptions } from "../manifests/render.js";
import type { NextOptions } from "../next.js";
import { examples, outputOption, positiveInteger, writtenTime } from "../options.js";

export function addOfflineCommands(program: Command): void {
  program
    .command("next")
    .description("show when a schedule runs")
    .argument("<schedule>", "a cron expression, a macro or an every… name")
    .option("--time-zone <zone>", "an IANA zone", "UTC")
    .option("--after <time>", "start after this time; without an offset, in that zone (default: now)", writtenTime)
    .option("--count <number>", "how many times", positiveInteger, 5)
    .option("--name <name>", "the job, which gives H its value", "example")
    .option("-n, --namespace <name>", "its namespace", "default")
    .addOption(outputOption())
    .addHelpText("after", examples('cronward next "0 3 * * MON-FRI" --time-zone Europe/Berlin'))
    .action(async (schedule: string, options: NextOptions) => (await import("../next.js")).next(schedule, options));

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
