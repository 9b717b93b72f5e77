import { Option, type Command } from "commander";
import type { AuditOptions } from "../audit/audit.js";
import { repeated, writtenTime } from "../flag-values.js";
import { allNamespacesOption, examples, outputOption, selectorOption, withClusterOptions } from "../options.js";

export function addAuditingCommands(program: Command): void {
  withClusterOptions(program.command("audit"))
    .summary("find what is likely to hurt in plain CronJobs")
    .description(
      "Find what is likely to hurt in the plain CronJobs of a cluster or of files. It only reads, and needs no installation. It exits with 1 on a serious finding.",
    )
    .argument("[name...]", "CronJobs on the cluster (default: all of the namespace)")
    .addOption(
      new Option("-f, --filename <file>", "a manifest or a dump, or - for standard input; may be repeated")
        .argParser(repeated)
        .conflicts(["allNamespaces", "selector"]),
    )
    .option("--at <time>", "with -f: when the dump was taken; without an offset, in UTC (default: now)", writtenTime)
    .addOption(allNamespacesOption())
    .addOption(selectorOption())
    .addOption(outputOption())
    .addHelpText(
      "after",
      examples(
        "cronward audit -A",
        "cronward audit backup -n shop",
        "helm template ./chart | cronward audit -f - -o json",
      ),
    )
    .action(async (names: string[], options: AuditOptions, command: Command) => {
      const { filename, allNamespaces, selector, at } = options;
      if (names.length > 0 && filename) command.error("error: give names or files, not both, and -f before each file");
      if (names.length > 0 && (allNamespaces ?? selector)) command.error("error: names do not go with -A or -l");
      if (names.some((name) => name.trim() === "")) command.error("error: a name is empty. Leave it out to audit all");
      if (at && !filename) command.error("error: --at needs -f. A cluster is audited as it is now");
      return (await import("../audit/audit.js")).auditCronJobs(names, options);
    });
}
