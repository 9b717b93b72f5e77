// A list of runs, and what is said of each.
import type { JSX } from "preact";
import { isObstacle } from "../../../core/resource/runs.js";
import { withMessageIn, withTimesIn } from "../../../core/times-in-text.js";
import type { EndedRun, GoingRun } from "../../job/views.js";
import type { JobName } from "../../views.js";
import { Link } from "../location.js";
import { Badge, durationText, Time, VERDICTS } from "../marks.js";
import { LOCAL, showTime } from "../times.js";
import { placeOfRun } from "./place.js";

export type AnyRun = EndedRun | GoingRun;

const STATES = {
  Running: { sign: "▸", tone: "busy" },
  Waiting: { sign: "…", tone: "idle" },
  Stopping: VERDICTS.Stopped,
};

export const hasEnded = (run: AnyRun): run is EndedRun => "verdict" in run;

export function looksOf(run: AnyRun): { sign: string; tone: string; label: string } {
  if (hasEnded(run)) return { ...VERDICTS[run.mark], label: run.mark };
  const looks = { ...STATES[run.state], label: run.state };
  return run.waiting && isObstacle(run.waiting) ? { ...looks, tone: "bad" } : looks;
}

/** Why it has not succeeded, or is not simply running. */
export function explanationOf(run: AnyRun): string | undefined {
  if (!hasEnded(run)) return withTimesIn(LOCAL, run.holdUp);
  const { reason, message, exitCode } = withMessageIn(LOCAL, run);
  const isCodeUntold = exitCode !== undefined && reason !== "ExitCode" && run.verdict === "Failed";
  const heading = isCodeUntold ? `${reason}, exit code ${exitCode}` : reason;
  return heading && `${heading}. ${message ?? ""}`;
}

interface Props {
  job: JobName;
  runs: AnyRun[];
  chosen?: AnyRun;
  /** The calendar's, which stays open. */
  day?: string;
}

export function Runs({ job, runs, chosen, day }: Props): JSX.Element {
  return (
    <ol class="runs">
      {runs.map((run) => {
        const { jobName, scheduledTime } = run;
        const isChosen = jobName === chosen?.jobName && scheduledTime === chosen?.scheduledTime;
        return (
          <li key={`${jobName} ${scheduledTime}`} class={isChosen ? "chosen" : undefined}>
            <Badge {...looksOf(run)} />
            <div>
              <Time at={scheduledTime} /> <Tags run={run} />
              <Remarks run={run} />
            </div>
            <span>{hasEnded(run) && durationText(run.durationMs)}</span>
            <Link to={placeOfRun(job, run, day)} isCurrent={isChosen}>
              Open<span class="unseen"> {jobName ?? `the run of ${showTime(scheduledTime)}`}</span>
            </Link>
          </li>
        );
      })}
    </ol>
  );
}

export function Tags({ run }: { run: AnyRun }): JSX.Element {
  const isStopped = hasEnded(run) && run.mark === "Stopped";
  const tags = [
    run.trigger !== "Schedule" && run.trigger,
    run.by && `${isStopped ? "stopped " : ""}by ${run.by}`,
    hasEnded(run) ? run.count && `${run.count} in a row` : run.isSlow && "slow",
  ];
  return <>{tags.map((tag) => tag && [<span class="tag">{tag}</span>, " "])}</>;
}

export function Remarks({ run }: { run: AnyRun }): JSX.Element {
  const explanation = explanationOf(run);
  const times = {
    "Moved from": run.movedFrom,
    "The first was due": hasEnded(run) ? run.firstScheduledTime : undefined,
    Since: !hasEnded(run) && run.state === "Running" ? run.startTime : undefined,
  };
  return (
    <>
      {Object.entries(times).map(
        ([label, time]) =>
          time && (
            <p class="cause">
              {label} <Time at={time} />
            </p>
          ),
      )}
      {explanation && <p class="cause">{explanation}</p>}
    </>
  );
}
