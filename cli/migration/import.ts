import { Zone } from "../../core/calendar/zone.js";
import { attempt, inField, InputError } from "../../core/errors.js";
import type { CronJob } from "../../core/kubernetes.js";
import { importCronJob } from "../../core/migration/cronjob.js";
import { CrontabImport, type CrontabOptions } from "../../core/migration/crontab/jobs.js";
import { KIND } from "../../core/names.js";
import { distinct } from "../../core/policy/recipients.js";
import { ADDRESS_LIMIT, addressSchema } from "../../core/resource/spec.js";
import { keyOf, PATHS } from "../../kube/resources.js";
import { fieldIn, passedOver, readManifests, type Manifest } from "../manifests/documents.js";
import { displayName, readUserFile } from "../manifests/read-file.js";
import type { ClusterOptions, OutputOptions } from "../options.js";
import { printObjects, tell } from "../output.js";
import { machineAccounts, machineZone } from "./machine.js";
import { Results } from "./results.js";

export interface ImportOptions extends ClusterOptions, OutputOptions, Omit<CrontabOptions, "accounts"> {
  filename?: string[];
  crontab?: string;
  adopt?: boolean;
}

export async function importJobs(names: string[], given: ImportOptions): Promise<void> {
  const options = { ...given, emailOnFailure: given.emailOnFailure && addressesIn(given.emailOnFailure) };
  const results = new Results();
  try {
    if (options.crontab) await addCrontab(results, options.crontab, options);
    else if (options.filename) await addFiles(results, options.filename, options);
    else for (const manifest of await liveCronJobs(names, options)) addCronJob(results, manifest, options);
    if (results.jobs.size > 0) printObjects([...results.jobs.values()], options.output);
  } finally {
    for (const message of results.messages()) tell(message);
  }
  if (results.failures > 0) throw new InputError(`${results.jobs.size} imported, and ${results.failures} not.`);
  if (results.jobs.size === 0) throw new InputError("There is no job to import.");
}

/** Checked once, or each job would be refused for the same mistake. */
function addressesIn(values: string[]): string[] {
  const addresses = distinct(values.flatMap((value) => value.match(/[^\s,;]+/g) ?? [""]));
  const invalid = addresses.find((address) => !addressSchema.safeParse(address).success);
  if (invalid !== undefined)
    throw new InputError(`--email-on-failure: "${invalid}" is not a mail address such as oncall@example.com.`);
  if (addresses.length > ADDRESS_LIMIT)
    throw new InputError(`--email-on-failure: a job takes at most ${ADDRESS_LIMIT} addresses. Use a mailing list.`);
  return addresses;
}

async function addCrontab(results: Results, file: string, options: ImportOptions): Promise<void> {
  const { timeZone: given, image } = options;
  const timeZone = given === undefined ? undefined : inField("--time-zone", () => Zone.named(given).name);
  const crontab = new CrontabImport(
    image === undefined
      ? { ...options, timeZone: timeZone ?? machineZone(), accounts: await machineAccounts() }
      : { ...options, timeZone },
  );
  for (const [index, line] of (await readUserFile(file)).split(/\r\n?|\n/).entries())
    results.add({ locate: () => `${displayName(file)}:${index + 1}` }, (warn) => crontab.read(line, warn));
}

async function addFiles(results: Results, files: string[], options: ImportOptions): Promise<void> {
  for (const file of files) {
    const onInvalid = ({ message }: InputError): void => results.fail(message);
    for (const manifest of readManifests(await readUserFile(file), displayName(file), onInvalid)) {
      if (manifest.object.kind === "CronJob") addCronJob(results, manifest, options);
      else results.passOver(passedOver(manifest));
    }
  }
}

function addCronJob(results: Results, { object, locate }: Manifest, options: ImportOptions): void {
  const { name = "CronJob", ownerReferences } = (object.metadata ?? {}) as Partial<CronJob["metadata"]>;
  if (Array.isArray(ownerReferences) && ownerReferences.some((owner) => owner?.kind === KIND)) {
    return results.passOver(`${locate()}: passed over, as it is a ${KIND}'s already.`);
  }
  results.add({ locate: (complaint) => locate(pathIn(complaint)), name }, (warn) => {
    const job = attempt(() => importCronJob(object, options, warn));
    if (job instanceof InputError)
      throw new InputError(job.message.replaceAll("podTemplate.", "spec.jobTemplate.spec.template."));
    job.metadata.namespace ??= options.namespace;
    return job;
  });
}

/** The path in a CronJob of the field that a complaint starts with. */
function pathIn(complaint: string): string[] {
  const path = fieldIn(complaint);
  return ["spec", "metadata"].includes(path[0] ?? "spec") ? path : ["spec", ...path];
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
