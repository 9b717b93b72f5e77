// Ways to break the real decision, with which tests show that the oracle can fail.
import { decide } from "../../core/decision/decide.js";
import type { Json } from "./journal.js";
import type { Decide } from "./operator/process.js";

/** Decides on an observation with these fields changed. */
export function seeing(distort: (observation: Json) => Json): Decide {
  return (observation, now) => decide({ ...observation, ...distort(observation) }, now);
}

/** Changes these fields of each write of one kind. */
export function writing(kind: string, distort: (write: Json, observation: Json) => Json): Decide {
  return (observation, now) => {
    const plan = decide(observation, now);
    return plan.write?.kind === kind
      ? { ...plan, write: { ...plan.write, ...distort(plan.write, observation) } }
      : plan;
  };
}

/** Changes these fields of each status that it stores. */
export function storing(distort: (status: Json) => Json): Decide {
  return writing("writeStatus", ({ status }) => ({ status: { ...status, ...distort(status) } }));
}

/** Sees these fields of the job's own spec changed. */
export function specified(distort: (spec: Json) => Json): Decide {
  return seeing(({ scheduledJob: { spec, ...rest } }) => ({
    scheduledJob: { ...rest, spec: { ...spec, ...distort(spec) } },
  }));
}
