import { Zone } from "../../core/calendar/zone.js";
import { hasScheduledJobOwner, isManagedCronJob } from "../../core/cronjob/managed.js";
import { attempt, inField, InputError } from "../../core/errors.js";
import type { ObjectMeta } from "../../core/kubernetes.js";
import { importCronJob } from "../../core/migration/cronjob.js";
import { CrontabImport, type CrontabOptions } from "../../core/migration/crontab/jobs.js";
import { observeCronJob } from "../../core/migration/observe.js";
import { KIND } from "../../core/names.js";
import { isObserved } from "../../core/observing.js";
import { distinct } from "../../core/policy/recipients.js";
import { ADDRESS_LIMIT, addressSchema } from "../../core/resource/spec.js";
import { fieldIn, passedOver, type Manifest } from "../manifests/documents.js";
import { displayName, readUserFile } from "../manifests/read-file.js";
import type { ClusterOptions, OutputOptions, SelectorOptions } from "../options.js";
import { printObjects, tell } from "../output.js";
import { machineAccounts, machineZone } from "./machine.js";
import { Results } from "./results.js";
import { fileSources, liveSources, type Sources } from "./sources.js";

export interface ImportOptions
  extends ClusterOptions, OutputOptions, SelectorOptions, Omit<CrontabOptions, "accounts"> {
  filename?: string[];
  crontab?: string;
  adopt?: boolean;
  observe?: boolean;
}

export async function importJobs(names: string[], given: ImportOptions): Promise<void> {
  const options = { ...given, emailOnFailure: given.emailOnFailure && addressesIn(given.emailOnFailure) };
  const results = new Results();
  try {
    if (options.crontab) await addCrontab(results, options.crontab, options);
    else if (options.filename) addCronJobs(results, await fileSources(options.filename, options), options);
    else addCronJobs(results, await liveSources(names, options), options);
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

function addCronJobs(results: Results, sources: Sources, options: ImportOptions): void {
  for (const document of sources.documents) {
    if (document instanceof InputError) results.fail(document.message);
    else if (document.object.kind === "CronJob") addCronJob(results, document, sources, options);
    else results.passOver(passedOver(document));
  }
}

function addCronJob(results: Results, { object, locate }: Manifest, sources: Sources, options: ImportOptions): void {
  const metadata = (object.metadata ?? {}) as ObjectMeta;
  const namesake = sources.namesakeOf(metadata);
  const observer = namesake && isObserved(namesake) ? namesake : undefined;
  const isTaken = options.observe
    ? isManagedCronJob({ metadata }) || namesake !== observer
    : hasScheduledJobOwner({ metadata });
  if (isTaken) return results.passOver(`${locate()}: passed over, as it is a ${KIND}'s already.`);

  const doubt = !namesake && (options.observe ?? options.adopt) ? sources.doubt : undefined;
  const convert = options.observe ? observeCronJob : importCronJob;
  results.add({ locate: (complaint) => locate(pathIn(complaint)), name: metadata.name ?? "CronJob" }, (warn) => {
    const job = attempt(() => convert(object, { ...options, observer, mayBeObserved: doubt !== undefined }, warn));
    if (job instanceof InputError)
      throw new InputError(job.message.replaceAll("podTemplate.", "spec.jobTemplate.spec.template."));
    if (doubt) warn("metadata.name", `if an observed job has it, that may lose its recipients. ${doubt}`, "Note");
    job.metadata.namespace ??= options.namespace;
    return job;
  });
}

/** The path in a CronJob of the field that a complaint starts with. */
function pathIn(complaint: string): string[] {
  const path = fieldIn(complaint);
  return ["spec", "metadata"].includes(path[0] ?? "spec") ? path : ["spec", ...path];
}
