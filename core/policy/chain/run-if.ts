// Whether the verdicts of a job's parents let it run.
import { isFailure } from "../../resource/runs.js";
import type { Spec } from "../../resource/spec.js";
import type { Run } from "../../resource/status.js";
import { someOf } from "../../text.js";
import type { Outcome } from "../outcomes.js";

export interface ParentVerdict {
  name: string;
  /** None if the parent is no part of the wave, as when a job beside it was triggered. It then counts as skipped. */
  run?: Pick<Run, "verdict" | "reason">;
}

/** The job's verdict, if it is not to run. It is a skip, so that only the parent alerts. */
export function ruleOut(runIf: Spec["runIf"] = "Succeeded", parents: ParentVerdict[]): Outcome | undefined {
  const isSkipped = ({ run }: ParentVerdict): boolean => !run || run.verdict === "Skipped" || mayBeExcepted(run);
  const unsuccessful = parents.filter(({ run }) => run?.verdict !== "Succeeded");
  if (parents.every(isSkipped) || (runIf === "Succeeded" && unsuccessful.length > 0)) return upstream(unsuccessful);
  const hasFailed = ({ run }: ParentVerdict): boolean =>
    run !== undefined && isFailure(run) && run.reason !== "Replaced";
  return runIf === "Failed" && !parents.some(hasFailed)
    ? upstream(parents, " It runs only after a failure.")
    : undefined;
}

/** Such a Missed parent counts as skipped, so that no step runs on a holiday. The head has alerted already. */
function mayBeExcepted({ reason }: Pick<Run, "reason">): boolean {
  return reason === "Excepted" || reason === "CalendarMissing";
}

function upstream(parents: ParentVerdict[], rule = ""): Outcome {
  const describe = ({ name, run }: ParentVerdict): string =>
    run ? `${name} is ${run.verdict}${run.reason ? ` (${run.reason})` : ""}` : `${name} has no run of this time`;
  const message = `Its parent${parents.length > 1 ? "s:" : ""} ${someOf(parents.map(describe))}.${rule}`;
  return { verdict: "Skipped", reason: "Upstream", message };
}
