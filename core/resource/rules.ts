import { specSchema, type Spec } from "./spec.js";

/** A rule across fields. The API server checks `cel`; `holds` is the same rule for manifests read offline. */
export interface SpecRule {
  cel: string;
  holds: (spec: Spec) => boolean;
  message: string;
  /** The field that a spec which breaks it lacks. */
  requires?: string;
}

const OBSERVES = "(has(self.observe) && self.observe)";

/** The fields that say who is told and what is remembered. Any other would change the run. */
export const FIELDS_BESIDE_OBSERVE = ["email", "emailOnFailure", "alerts", "keep"] as const;

/** The API server fills in most defaults, so those cannot be told from a value that was written. */
const DEFAULTS: Partial<Spec> = { ...specSchema.parse({}), whenLocked: "Skip", whenExcepted: "Skip" };

function notBesideObserve(field: keyof Spec): SpecRule {
  const usual = DEFAULTS[field];
  // CEL's types leave out a field that can hold any value.
  const isAbsent = `!has(${field === "payload" ? "dyn(self)" : "self"}.${field})`;
  const isUsual = usual === undefined ? [] : [`self.${field} == ${JSON.stringify(usual).replaceAll('"', "'")}`];
  return {
    cel: [`!${OBSERVES}`, isAbsent, ...isUsual].join(" || "),
    holds: (spec) => !spec.observe || spec[field] === undefined || spec[field] === usual,
    message:
      field === "schedule" || field === "after"
        ? `${field} and observe exclude each other: remove one`
        : `${field} does not go with observe, which leaves the run as it is: remove it, and edit the CronJob instead`,
  };
}

export const SPEC_RULES: SpecRule[] = [
  ...specSchema
    .keyof()
    .exclude(["observe", ...FIELDS_BESIDE_OBSERVE])
    .options.map(notBesideObserve),
  {
    cel:
      `${OBSERVES} || ` +
      "has(self.job) || has(self.command) || has(self.script) || has(self.image) || " +
      "(has(self.podTemplate) && has(self.podTemplate.spec) && has(self.podTemplate.spec.containers) && " +
      "self.podTemplate.spec.containers.exists(c, has(c.image) || has(c.command)))",
    holds: ({ observe, job, command, script, image, podTemplate }) =>
      observe === true ||
      Boolean(job ?? command ?? script ?? image ?? podTemplate?.spec?.containers?.some((c) => c.image ?? c.command)),
    message: "there is nothing to run: set command, script, image or job",
  },
  {
    cel: "!(has(self.job) && has(self.command))",
    holds: ({ job, command }) => !(job && command),
    message: "job and command exclude each other: remove one",
  },
  {
    cel: "!(has(self.script) && has(self.command))",
    holds: ({ script, command }) => !(script && command),
    message: "script and command exclude each other: remove one, and name the interpreter in the script's #! line",
  },
  {
    cel: "!(has(self.script) && has(self.job))",
    holds: ({ script, job }) => !(script && job),
    message: "script and job exclude each other: remove one",
  },
  {
    cel: "!(has(self.job) && has(self.args))",
    holds: ({ job, args }) => !(job && args),
    message: "a job takes no args: give it a payload instead",
  },
  {
    cel: "!has(self.bundle) || has(self.job)",
    holds: ({ bundle, job }) => !bundle || Boolean(job),
    message: "bundle needs job: name the handler to run",
  },
  {
    cel: "self.lock || !has(self.lockName)",
    holds: ({ lock, lockName }) => lock || lockName === undefined,
    message: "lockName has no effect with lock: false: remove one",
  },
  {
    cel: `has(self.schedule) || has(self.after) || ${OBSERVES}`,
    holds: ({ schedule, after, observe }) => (schedule ?? after) !== undefined || observe === true,
    message: "set it, or name in after the jobs that this one follows",
    requires: "schedule",
  },
  {
    cel: "!(has(self.schedule) && has(self.after))",
    holds: ({ schedule, after }) => !(schedule && after),
    message: "schedule and after exclude each other: remove one",
  },
  {
    cel: "!has(self.runIf) || has(self.after)",
    holds: ({ runIf, after }) => !runIf || Boolean(after),
    message: "runIf needs after: name the jobs that this one follows",
  },
  {
    cel: "!has(self.after) || !(has(self.except) || has(self.whenExcepted) || has(self.notBefore) || has(self.notAfter))",
    holds: ({ after, except, whenExcepted, notBefore, notAfter }) =>
      !after || (except ?? whenExcepted ?? notBefore ?? notAfter) === undefined,
    message:
      "a job with after has the occurrences of its chain's head: put except, whenExcepted, notBefore and notAfter there",
  },
  {
    cel:
      "!has(self.except) || self.except.all(e, " +
      "[has(e.calendar), has(e.during), has(e.date)].exists_one(isSet, isSet) && (has(e.date) || !has(e.to)))",
    holds: ({ except = [] }) =>
      except.every(
        ({ calendar, during, date, to }) =>
          [calendar, during, date].filter((field) => field !== undefined).length === 1 &&
          (date !== undefined || to === undefined),
      ),
    message: "each entry of except takes one of calendar, during and date, and to only beside date: split it",
  },
  {
    cel: "self.lock || !has(self.whenLocked) || self.whenLocked != 'Replace'",
    holds: ({ lock, whenLocked }) => lock || whenLocked !== "Replace",
    message: "whenLocked: Replace has no effect with lock: false: remove one",
  },
  {
    cel: "self.catchUp != 'All' || !has(self.whenLocked) || self.whenLocked != 'Replace'",
    holds: ({ catchUp, whenLocked }) => catchUp !== "All" || whenLocked !== "Replace",
    message: "whenLocked: Replace gives up older runs, and catchUp: All keeps each: use catchUp: Latest, or remove one",
  },
];

/** A rule that needs the job's name too. */
export const NOT_AFTER_ITSELF = {
  cel: "!has(self.spec.after) || !(self.metadata.name in self.spec.after)",
  message: "a job cannot run after itself: remove its own name",
};
