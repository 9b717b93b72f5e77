import type { Spec } from "./spec.js";

/** A rule across fields. The API server checks `cel`; `holds` is the same rule for manifests read offline. */
export interface SpecRule {
  cel: string;
  holds: (spec: Spec) => boolean;
  message: string;
}

export const SPEC_RULES: SpecRule[] = [
  {
    cel:
      "has(self.job) || has(self.command) || has(self.script) || has(self.image) || " +
      "(has(self.podTemplate) && has(self.podTemplate.spec) && has(self.podTemplate.spec.containers) && " +
      "self.podTemplate.spec.containers.exists(c, has(c.image) || has(c.command)))",
    holds: ({ job, command, script, image, podTemplate }) =>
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
];
