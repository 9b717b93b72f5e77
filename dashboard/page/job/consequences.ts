// What the user is asked before an action.
import { counted } from "../../../core/counted.js";
import type { Action } from "../../action.js";
import type { JobDetail } from "../../job/views.js";
import { keyOf } from "../live.js";
import { showTime } from "../times.js";
import type { AnyRun } from "./runs.js";

export interface Intent {
  action: Action["action"];
  /** For a rerun or a stop. */
  run?: AnyRun;
}

export interface Question {
  title: string;
  /** On the button that says yes. */
  verb: string;
  /** Something that the user may not expect. */
  warning?: string | false;
  consequences: (string | false | undefined)[];
}

const NAMES_SHOWN = 5;

export function questionFor({ action, run }: Intent, job: JobDetail): Question {
  const [name, below] = [keyOf(job), stepsBelow(job)];
  const isPaused = job.pauses.length > 0 || job.isSuspended;
  const waits = (job.lock ?? job.pool) && `It waits its turn for the ${job.lock ? "lock" : "pool"}.`;
  const time = run && showTime(run.scheduledTime);
  const others = job.active.length > 0 && `${name} has ${counted(job.active.length, "run")} under way already.`;
  switch (action) {
    case "run":
      return {
        title: `Run ${name} now?`,
        verb: "Run it",
        warning: others,
        consequences: [
          `This starts a run beside the scheduled ones${isPaused ? ", although the job is paused" : ""}.`,
          waits,
          below && `It carries on down the chain, to ${below}.`,
        ],
      };
    case "rerun":
      return {
        title: `Rerun ${name} for ${time}?`,
        verb: "Rerun it",
        warning: warningOfRerun(run, job),
        consequences: [
          `This runs that occurrence again, with today's spec${isPaused ? ", although the job is paused" : ""}.`,
          waits,
          below && `It carries on to those of the steps below that have not succeeded for that time: ${below}.`,
        ],
      };
    case "stop":
      return {
        title: `Stop the run ${run?.jobName} of ${name}?`,
        verb: "Stop it",
        consequences: [
          "If it has started, its containers get SIGTERM, and SIGKILL after their grace period. Its work may be left half done.",
          "It is not tried again, and nobody is alerted.",
          below && `The steps below it are skipped, unless they run whatever the verdict: ${below}.`,
        ],
      };
    case "silence":
      return {
        title: `Silence the alerts of ${name}?`,
        verb: "Silence it",
        consequences: [
          "Runs go on, and are recorded, but nobody is told of a failure.",
          "If the job still fails when the silence ends, one alert says so.",
        ],
      };
    case "unsilence":
      return {
        title: `End the silence of ${name}?`,
        verb: "End it",
        consequences: [
          "Alerts are sent again.",
          job.consecutiveFailures > 0 && "The job still fails, so one goes out now.",
        ],
      };
    case "pause":
      return {
        title: `Pause ${name}?`,
        verb: "Pause it",
        consequences: [
          "Its scheduled runs are skipped until the pause ends. A run that has started goes on.",
          below && `The steps below it may be skipped with it: ${below}.`,
        ],
      };
    case "resume":
      return {
        title: `Resume ${name}?`,
        verb: "Resume it",
        warning:
          (job.isSuspended ?? job.pauses.some(({ level }) => level !== "job")) &&
          "This ends only the job's own pause. Another still applies, so it stays paused.",
        consequences: ["What came due in the pause is not run, unless the job has catchUp."],
      };
  }
}

/** Every reader of an alert has its link, and the second to press the button would do the work twice. */
function warningOfRerun(run: AnyRun | undefined, { runs }: JobDetail): string | undefined {
  if (!run || !("verdict" in run)) return undefined;
  const success = runs.find(
    ({ scheduledTime, verdict }) => scheduledTime === run.scheduledTime && verdict === "Succeeded",
  );
  if (success ?? run.hasSucceeded) {
    const how = success?.trigger === "Rerun" ? ` in a rerun${success.by ? ` by ${success.by}` : ""}` : "";
    return `That occurrence has succeeded${how}. A rerun does its work once more.`;
  }
  return run.verdict === "Unknown" ? "Nobody saw how that run ended, so it may have done its work." : undefined;
}

function stepsBelow({ below }: JobDetail): string | undefined {
  const rest = below.length - NAMES_SHOWN;
  return (
    below
      .slice(0, NAMES_SHOWN)
      .join(", ")
      .concat(rest > 0 ? ` and ${rest} more` : "") || undefined
  );
}
