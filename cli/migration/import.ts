import { attempt, InputError } from "../../core/errors.js";
import type { CronJob } from "../../core/kubernetes.js";
import { importCronJob, type Warn } from "../../core/migration/cronjob.js";
import { CrontabImport, type CrontabOptions } from "../../core/migration/crontab-jobs.js";
import { KIND } from "../../core/names.js";
import type { ScheduledJobManifest } from "../../core/manifest.js";
import { keyOf, PATHS } from "../../kube/resources.js";
import { plainLine } from "../../notify/plain-text.js";
import { fieldIn, passedOver, readManifests, type Manifest } from "../manifests/documents.js";
import { displayName, readUserFile } from "../manifests/read-file.js";
import type { ClusterOptions, OutputOptions } from "../options.js";
import { printObjects, tell } from "../output.js";

export interface ImportOptions extends ClusterOptions, OutputOptions, CrontabOptions {
  filename?: string[];
  crontab?: string;
  adopt?: boolean;
}

type Locate = (path?: string[]) => string;

/** What has been converted so far. One that fails is reported, and stops no other. */
class Results {
  readonly jobs = new Map<string, ScheduledJobManifest>();
  failures = 0;

  add(locate: Locate, subject: string, convert: (warn: Warn) => ScheduledJobManifest | undefined): void {
    const warnings: string[] = [];
    const say = (kind: string, complaint: string): string =>
      plainLine(`${kind}: ${locate(fieldIn(complaint))}: ${subject}${complaint}`);
    const job = attempt(() => convert((field, message) => warnings.push(say("Warning", `${field}: ${message}`))));
    if (job instanceof InputError) return this.fail(say("Error", job.message));
    if (job && this.jobs.has(keyOf(job.metadata)))
      return this.fail(say("Error", "metadata.name: an earlier one has this name. Rename one."));
    if (warnings.length > 0) tell(warnings.join("\n"));
    if (job) this.jobs.set(keyOf(job.metadata), job);
  }

  fail(message: string): void {
    this.failures++;
    tell(message);
  }
}

export async function importJobs(names: string[], options: ImportOptions): Promise<void> {
  const results = new Results();
  if (options.crontab) await addCrontab(results, options.crontab, options);
  else if (options.filename) await addFiles(results, options.filename, options);
  else for (const manifest of await liveCronJobs(names, options)) addCronJob(results, manifest, options);

  if (results.jobs.size > 0) printObjects([...results.jobs.values()], options.output);
  if (results.failures > 0) throw new InputError(`${results.jobs.size} imported, and ${results.failures} not.`);
  if (results.jobs.size === 0) throw new InputError("There is no job to import.");
}

async function addCrontab(results: Results, file: string, options: CrontabOptions): Promise<void> {
  const crontab = new CrontabImport(options);
  for (const [index, line] of (await readUserFile(file)).split(/\r\n?|\n/).entries()) {
    results.add(
      () => `${displayName(file)}:${index + 1}`,
      "",
      (warn) => crontab.read(line, warn),
    );
  }
}

async function addFiles(results: Results, files: string[], options: ImportOptions): Promise<void> {
  for (const file of files) {
    const onInvalid = ({ message }: InputError): void => results.fail(plainLine(`Error: ${message}`));
    for (const manifest of readManifests(await readUserFile(file), displayName(file), onInvalid)) {
      if (manifest.object.kind === "CronJob") addCronJob(results, manifest, options);
      else tell(passedOver(manifest));
    }
  }
}

function addCronJob(results: Results, { object, locate }: Manifest, { adopt, namespace }: ImportOptions): void {
  const { name = "CronJob", ownerReferences } = (object.metadata ?? {}) as Partial<CronJob["metadata"]>;
  if (Array.isArray(ownerReferences) && ownerReferences.some((owner) => owner?.kind === KIND)) {
    return tell(`${locate()}: passed over, as it is a ${KIND}'s already.`);
  }
  const inSpec: Locate = (path = []) =>
    locate(["spec", "metadata"].includes(path[0] ?? "spec") ? path : ["spec", ...path]);
  results.add(inSpec, `${name}: `, (warn) => {
    const job = attempt(() => importCronJob(object, { adopt }, warn));
    if (job instanceof InputError)
      throw new InputError(job.message.replaceAll("podTemplate.", "spec.jobTemplate.spec.template."));
    job.metadata.namespace ??= namespace;
    return job;
  });
}

async function liveCronJobs(names: string[], options: ClusterOptions): Promise<Manifest[]> {
  const { client, namespace } = new (await import("../cluster/cluster.js")).Cluster(options);
  const cronJobs = await (names.length > 0
    ? Promise.all(names.map((name) => client.get<CronJob>(PATHS.cronJobs(namespace, name))))
    : client.list<CronJob>(PATHS.cronJobs(options.allNamespaces ? undefined : namespace)));
  return cronJobs.map((cronJob) => ({
    object: { ...cronJob, apiVersion: "batch/v1" },
    locate: () => `cronjob ${keyOf(cronJob.metadata)}`,
  }));
}
