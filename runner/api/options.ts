import { resourceNameOf, type JobOptions } from "../../core/job-options.js";
import type { Exception, JobConfiguration } from "./configuration.js";
import type { Job } from "./job.js";
import type { RegisteredJob } from "./register.js";

type Alerts = NonNullable<JobOptions["alerts"]>;
/** The fields of `alerts` that were set by methods of their own. */
type AlertFields = Map<string, unknown>;

/** What a job asks for, with no defaults filled in. */
export function optionsOf(job: Job | RegisteredJob): Partial<JobOptions> {
  const alertFields: AlertFields = new Map();
  const options = record(job, alertFields);
  return alertFields.size > 0
    ? { ...options, alerts: { ...options.alerts, ...Object.fromEntries(alertFields) } }
    : options;
}

function record(job: Job | RegisteredJob, alertFields: AlertFields): Partial<JobOptions> {
  const inherited = "registeredFrom" in job ? record(job.registeredFrom, alertFields) : {};
  const options: Partial<JobOptions> = {};
  const result: unknown = job.configure(recorderInto(options, alertFields));
  if (result instanceof Promise) throw new TypeError("it must not be async; export an async function instead");
  // Both say when the job runs, so each takes the other's place.
  if (options.after) delete inherited.schedule;
  if (options.schedule && !options.after) {
    delete inherited.after;
    delete inherited.runIf;
  }
  return { ...inherited, ...options };
}

/** The name in Kubernetes of a job or a Calendar. What is neither is left for the checks to refuse. */
function nameOf(named: string | { name: string } | undefined): unknown {
  const name = typeof named === "string" ? named : named?.name;
  return typeof name === "string" ? resourceNameOf(name) : named;
}

function entryOf(exception: Exception): unknown {
  const { calendar } = (exception ?? {}) as { calendar?: string };
  return calendar ? { ...exception, calendar: nameOf(calendar) } : exception;
}

/** A Date that is no time is left for the checks, which name the field. */
function boundOf(bound: string | Date): string {
  if (!(bound instanceof Date)) return bound;
  return Number.isNaN(bound.getTime()) ? String(bound) : bound.toISOString().replace(".000Z", "Z");
}

function recorderInto(options: Partial<JobOptions>, alertFields: AlertFields): JobConfiguration {
  const set = (option: keyof JobOptions, value: unknown): JobConfiguration => {
    Object.assign(options, { [option]: value });
    return recorder;
  };
  const add = (option: keyof JobOptions, items: unknown): JobConfiguration =>
    set(option, [options[option] ?? [], items].flat());
  const cron = (line: string): JobConfiguration =>
    set("schedule", options.schedule ? `${options.schedule}\n${line}` : line);
  const setAlertField = (field: keyof Alerts, value: unknown): JobConfiguration => {
    alertFields.set(field, value);
    return recorder;
  };
  const alerts = (given: Alerts | undefined): JobConfiguration => {
    for (const [field, value] of Object.entries(given ?? {})) if (value !== undefined) alertFields.delete(field);
    return set("alerts", given);
  };

  // The second type keeps a field of the spec from going without a method.
  const recorder: JobConfiguration & Record<Exclude<keyof JobOptions, "schedule">, unknown> = {
    cron,
    everyMinute: () => cron("everyMinute"),
    everyFiveMinutes: () => cron("everyFiveMinutes"),
    everyTenMinutes: () => cron("everyTenMinutes"),
    everyFifteenMinutes: () => cron("everyFifteenMinutes"),
    everyHalfHour: () => cron("everyHalfHour"),
    everyHour: () => cron("everyHour"),
    timeZone: (zone) => set("timeZone", zone),
    except: (exceptions) => add("except", [exceptions].flat().map(entryOf)),
    whenExcepted: (policy) => set("whenExcepted", policy),
    notBefore: (bound) => set("notBefore", boundOf(bound)),
    notAfter: (bound) => set("notAfter", boundOf(bound)),
    after: (parents) => add("after", [parents].flat().map(nameOf)),
    runIf: (condition) => set("runIf", condition),
    payload: (payload) => set("payload", payload),
    tenant: (tenant) => set("tenant", tenant),
    lock: (enabled = true) => set("lock", enabled),
    lockName: (name) => set("lockName", name),
    whenLocked: (policy) => set("whenLocked", policy),
    pool: (pool) => set("pool", pool),
    catchUp: (policy) => set("catchUp", policy),
    startingDeadlineSeconds: (seconds) => set("startingDeadlineSeconds", seconds),
    timeoutSeconds: (seconds) => set("timeoutSeconds", seconds),
    pendingTimeoutSeconds: (seconds) => set("pendingTimeoutSeconds", seconds),
    retries: (count) => set("retries", count),
    skipExitCodes: (codes) => add("skipExitCodes", codes),
    suspend: (suspended = true) => set("suspend", suspended),
    email: (addresses) => add("email", addresses),
    emailOnFailure: (addresses) => add("emailOnFailure", addresses),
    alerts,
    noSuccessForSeconds: (seconds) => setAlertField("noSuccessForSeconds", seconds),
    slowAfterSeconds: (seconds) => setAlertField("slowAfterSeconds", seconds),
    slowFactor: (factor) => setAlertField("slowFactor", factor),
    runbook: (url) => setAlertField("runbook", url),
    keep: (keep) => set("keep", keep),
    image: (image) => set("image", image),
    env: (variables) => add("env", variables),
    envFrom: (sources) => add("envFrom", sources),
    resources: (resources) => set("resources", resources),
    serviceAccountName: (name) => set("serviceAccountName", name),
    podTemplate: (template) => set("podTemplate", template),
  };
  return recorder;
}
