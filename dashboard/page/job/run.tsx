// One run: how it went, what can be done about it, and its log.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { FoundRun } from "../../job/views.js";
import type { JobName } from "../../views.js";
import { useAnswer } from "../data.js";
import { Badge, durationText, Time } from "../marks.js";
import { RunActions, type Acting } from "./actions.js";
import { Log } from "./log.js";
import { routeOf, useBroughtIntoView } from "./place.js";
import { hasEnded, looksOf, Remarks, Tags, type AnyRun } from "./runs.js";

export interface Wanted {
  jobName?: string;
  scheduledTime?: string;
}

export interface ChosenRun extends Wanted {
  run?: AnyRun;
  /** Set if it is not among the runs at hand, so that the server has to find it. */
  search?: Search;
}

interface Search {
  /** A rerun changes what is to be said of the run that it repeats. */
  version: unknown;
  onFound: (run: AnyRun | undefined) => void;
}

export function useChosenRun(wanted: Wanted | undefined, atHand: AnyRun[]): ChosenRun | undefined {
  const [found, onFound] = useState<{ id: string; run?: AnyRun }>();
  if (!wanted) return undefined;
  const { jobName, scheduledTime } = wanted;
  const run = atHand.find((run) => run.jobName === jobName && (jobName ?? run.scheduledTime === scheduledTime));
  if (run) return { jobName, scheduledTime, run };
  const id = `${jobName} ${scheduledTime}`;
  const version = atHand.find((run) => run.trigger === "Rerun" && hasEnded(run))?.jobName;
  const search: Search = { version, onFound: (run) => onFound({ id, run }) };
  return { jobName, scheduledTime, run: found?.id === id ? found.run : undefined, search };
}

interface Props {
  job: JobName;
  chosen: ChosenRun;
  /** By the user, and not by the page. */
  isPicked: boolean;
  acting?: Acting;
  now: number;
}

export function RunPanel({ job, chosen, isPicked, acting, now }: Props): JSX.Element {
  const { run, search, jobName = run?.jobName } = chosen;
  const [loadedLog, setLoadedLog] = useState<string>();
  const picked = isPicked ? (chosen.jobName ?? chosen.scheduledTime) : undefined;
  const section = useBroughtIntoView(picked, `${Boolean(run)} ${loadedLog}`);
  const isOpen = run !== undefined && !hasEnded(run);
  return (
    <section class="run" ref={section} tabIndex={-1} aria-labelledby="run-heading">
      <div class="heading">
        <h2 id="run-heading">
          Run <span class="quiet">{jobName}</span> {run && <Badge {...looksOf(run)} />}
        </h2>
        {run && acting && <RunActions run={run} acting={acting} />}
      </div>
      {search && <Searching job={job} wanted={chosen} {...search} />}
      {run && <Facts run={run} now={now} />}
      {jobName && <Log key={jobName} {...{ job, jobName, isOpen, now }} onLoaded={setLoadedLog} />}
      {!jobName && run && hasEnded(run) && (
        <p class="absence">
          {run.verdict === "Unknown"
            ? "No Job of this run is known, nor any log."
            : "This run never started, so it has no log."}
        </p>
      )}
    </section>
  );
}

function Searching({ job, wanted, version, onFound }: Search & { job: JobName; wanted: Wanted }): JSX.Element | null {
  const url = routeOf("/api/job/run", job, { run: wanted.jobName, at: wanted.scheduledTime });
  const { data, error } = useAnswer<FoundRun>(url, version);
  useLayoutEffect(() => onFound(data?.run), [data]);
  return data?.run ? null : <p>{data?.absence ?? error ?? "Looking for the run…"}</p>;
}

function Facts({ run, now }: { run: AnyRun; now: number }): JSX.Element {
  const ended = hasEnded(run) ? run : undefined;
  const facts: Record<string, ComponentChildren> = {
    Scheduled: <Time at={run.scheduledTime} now={now} />,
    Started: ended?.startTime && ended.reason !== "NeverStarted" && <Time at={ended.startTime} />,
    Took: ended?.durationMs !== undefined && ended.reason !== "NeverStarted" && durationText(ended.durationMs),
    "Exit code": ended?.exitCode?.toString(),
  };
  return (
    <>
      <dl class="facts">
        {Object.entries(facts).map(
          ([label, value]) =>
            value && (
              <div>
                <dt>{label}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      <p>
        <Tags run={run} />
      </p>
      <Remarks run={run} />
    </>
  );
}
