import type { Activity } from "../../core/audit/activity.js";
import { audit } from "../../core/audit/audit.js";
import { hasStatus } from "../../core/audit/objects.js";
import { plainLine } from "../../core/plain-text.js";
import { formatTime } from "../../core/time.js";
import type { WrittenTime } from "../../core/written-time.js";
import { observeCommand } from "../observe-command.js";
import type { ClusterOptions, OutputOptions, SelectorOptions } from "../options.js";
import { print, printData, tell } from "../output.js";
import { withProgress } from "../progress.js";
import { readFiles } from "./files.js";
import { Inventory } from "./inventory.js";
import { printFindings, summaryOf, type Report } from "./report.js";

export interface AuditOptions extends ClusterOptions, SelectorOptions, OutputOptions {
  filename?: string[];
  at?: WrittenTime;
}

export async function auditCronJobs(names: string[], options: AuditOptions): Promise<void> {
  const { filename, at, output } = options;
  // Taken before the reads, so that what happens during them is not judged late.
  const now = at?.asUtc ?? Date.now();
  const inventory = new Inventory();
  const activity = await (filename
    ? readFiles(filename, options.namespace, inventory)
    : readLive(names, options, inventory));
  if (filename && !at && inventory.cronJobs.some(hasStatus))
    inventory.limits.push(
      "The status in the files is taken to be current. If the dump is older, give its time with --at.",
    );

  const report = reportOn(inventory, activity, now);
  if (report.errors.length > 0 || report.findings.some(({ level }) => level === "serious")) process.exitCode = 1;
  if (output) printData(report, output);
  else if (report.audited + report.managed > 0) {
    printFindings(report.findings);
    print(summaryOf(report));
  }
  for (const limit of report.limits) tell(plainLine(`Note: ${limit}`));
  for (const error of report.errors) tell(plainLine(`Error: ${error}`));
  if (!output && report.audited > 0) {
    const command = plainLine(observeCommand(options, names));
    print(`To hear when a run fails or is missed, without changing any CronJob: ${command}`);
  }
}

async function readLive(names: string[], options: AuditOptions, inventory: Inventory): Promise<Activity> {
  const { Cluster } = await import("../cluster/cluster.js");
  const { readCluster } = await import("./cluster.js");
  const { selector } = options;
  const cluster = new Cluster(options);
  const namespace = cluster.namespaceOrAll;
  const activity = await withProgress("Reading CronJobs and their Jobs", () =>
    readCluster(cluster.client, { names, namespace, selector }, inventory),
  );
  if (inventory.cronJobs.length + inventory.managed + inventory.errors.length > 0) return activity;
  const where = namespace ? ` in the namespace ${namespace}` : "";
  if (selector)
    inventory.errors.push(`No CronJob${where} matches "${selector}". kubectl get cronjobs --show-labels shows theirs.`);
  else tell(`There are no CronJobs${where}.${namespace ? " Choose another with -n, or all with -A." : ""}`);
  return activity;
}

function reportOn({ cronJobs, sources, managed, errors, limits }: Inventory, activity: Activity, now: number): Report {
  const findings = audit(cronJobs, activity, now).map(({ cronJob, level, rule, message, fix }) => {
    const { namespace, name } = cronJob.metadata;
    return { level, rule, namespace, name, source: sources.get(cronJob), message, fix };
  });
  return { time: formatTime(now), audited: cronJobs.length, managed, findings, errors, limits };
}
