import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { JobDetail, RunLog } from "../../job/views.js";
import { useAnswer } from "../data.js";
import { keyOf, Link, urlOf } from "../location.js";
import { Badge, durationText, Time, VERDICTS } from "../marks.js";

const RUNNING = { sign: "▸", tone: "idle", label: "Running" };
const WAITING = { sign: "…", tone: "idle", label: "Waiting" };
const STOPPING = { ...VERDICTS.Stopped, label: "Stopping" };

export function Runs({ job, chosen }: { job: JobDetail; chosen?: string }): JSX.Element {
  const runs = [
    ...job.active.toReversed().map((run) => ({
      ...run,
      by: run.stopping ? run.stopping.by : run.by,
      badge: run.stopping ? STOPPING : run.admitted && !run.waiting ? RUNNING : WAITING,
    })),
    ...job.runs.map((run) => ({ ...run, badge: { ...VERDICTS[run.mark], label: run.mark } })),
  ];
  return (
    <section>
      <h2>Runs</h2>
      {runs.length === 0 && <p>It has not run yet.</p>}
      <ol class="runs">
        {runs.map(({ badge, jobName, scheduledTime, movedFrom, trigger, by, ...run }) => (
          <li key={jobName ?? scheduledTime} class={jobName && jobName === chosen ? "chosen" : undefined}>
            <Badge {...badge} />
            <span>
              <Time at={scheduledTime} /> {trigger !== "Schedule" && <span class="tag">{trigger}</span>}{" "}
              {by && (
                <span class="tag">
                  {badge === STOPPING || badge.label === "Stopped" ? "stopped " : ""}by {by}
                </span>
              )}
              {"isSlow" in run && run.isSlow && <span class="tag">slow</span>}
              {movedFrom && (
                <p class="cause">
                  Moved from <Time at={movedFrom} />
                </p>
              )}
              {badge === RUNNING && run.startTime && (
                <p class="cause">
                  Since <Time at={run.startTime} />
                </p>
              )}
              {"count" in run && <span class="tag">{run.count} in a row</span>}
              {"waiting" in run && <p class="cause">{run.waiting?.message}</p>}
              {"reason" in run && (
                <p class="cause">
                  <b>{run.reason}.</b> {run.message}
                </p>
              )}
            </span>
            <span>{"durationMs" in run && durationText(run.durationMs)}</span>
            {jobName && (
              <Link to={{ job: keyOf(job), run: jobName }} isCurrent={jobName === chosen}>
                Log<span class="unseen"> of {jobName}</span>
              </Link>
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}

/** A log that the user has picked is brought into sight, which on a phone is far down. */
export function Log({
  job,
  jobName,
  isPicked,
  now,
}: {
  job: JobDetail;
  jobName: string;
  isPicked: boolean;
  now: number;
}): JSX.Element {
  const isActive = job.active.some((run) => run.jobName === jobName);
  const url = urlOf("/api/log", { namespace: job.namespace, name: job.name, run: jobName });
  const hasFailed = useRef(false);
  const { data, error } = useAnswer<RunLog>(url, (isActive || hasFailed.current) && now);
  hasFailed.current ||= Boolean(error ?? data?.hasFailed);
  const box = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    box.current?.scrollTo(0, box.current.scrollHeight);
    if (isPicked) box.current?.scrollIntoView({ block: "nearest" });
  }, [url, data?.text === undefined]);
  return (
    <section>
      <h2>
        The end of the log <span class="quiet">{jobName}</span>
      </h2>
      {data?.text ? (
        <pre class="log" ref={box} tabIndex={0}>
          {data.text}
        </pre>
      ) : (
        <p>{data?.absence ?? error ?? "Loading the log…"}</p>
      )}
    </section>
  );
}

/** A job may keep 100 verdicts, and a phone has no room for so many bars. */
const BARS_SHOWN = 20;

export function Durations({ job }: { job: JobDetail }): JSX.Element | null {
  const runs = job.runs
    .filter(({ durationMs }) => durationMs !== undefined)
    .slice(0, BARS_SHOWN)
    .toReversed();
  if (runs.length === 0) return null;
  const longest = Math.max(1000, ...runs.map(({ durationMs = 0 }) => durationMs));
  const label = `Oldest first: ${runs.map(({ durationMs }) => durationText(durationMs)).join(", ")}`;
  return (
    <section>
      <h2>
        Durations <span class="quiet">oldest first, up to {durationText(longest)}</span>
      </h2>
      <div class="plot durations" role="img" aria-label={label}>
        {runs.map(({ mark, durationMs = 0, scheduledTime }) => (
          <div
            class={VERDICTS[mark].tone}
            style={{ height: `${(100 * durationMs) / longest}%` }}
            title={`${scheduledTime}: ${mark}, ${durationText(durationMs)}`}
          >
            <span>{VERDICTS[mark].sign}</span>
          </div>
        ))}
      </div>
    </section>
  );
}
