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
      "has(self.job) || has(self.command) || has(self.image) || " +
      "(has(self.podTemplate) && has(self.podTemplate.spec) && has(self.podTemplate.spec.containers) && " +
      "self.podTemplate.spec.containers.exists(c, has(c.image) || has(c.command)))",
    holds: ({ job, command, image, podTemplate }) =>
      Boolean(job ?? command ?? image ?? podTemplate?.spec?.containers?.some((c) => c.image ?? c.command)),
    message: "there is nothing to run: set command, image or job",
  },
  {
    cel: "!(has(self.job) && has(self.command))",
    holds: ({ job, command }) => !(job && command),
    message: "job and command exclude each other: remove one",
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
