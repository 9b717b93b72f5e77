// How a job is set up.
import type { JSX } from "preact";
import { counted } from "../../../core/counted.js";
import { HOUR } from "../../../core/time.js";
import { withTimesIn } from "../../../core/times-in-text.js";
import type { ComingExceptions, Excepted, JobDetail } from "../../job/views.js";
import { useAnswer } from "../data.js";
import { Time, Zone } from "../marks.js";
import { LOCAL } from "../times.js";
import { NameLink, routeOf } from "./place.js";

export function Schedule({ job, now }: { job: JobDetail; now: number }): JSX.Element {
  return (
    <section>
      <h2>Schedule</h2>
      <p>
        {job.inWords} <Zone {...job} />
      </p>
      {!job.after && (job.schedule ? <pre>{job.schedule}</pre> : <p>None while its CronJob cannot be observed.</p>)}
      {[...job.terms, ...job.bounds.map((line) => withTimesIn(LOCAL, line))].map((line) => (
        <p>{line}</p>
      ))}
      {job.nextRunTime && (
        <p>
          Next: <Time at={job.nextRunTime} now={now} />
        </p>
      )}
    </section>
  );
}

export function Exceptions({ job, now }: { job: JobDetail; now: number }): JSX.Element {
  const version = `${job.exceptionsVersion} ${Math.floor(now / HOUR)}`;
  const { data, error } = useAnswer<ComingExceptions>(routeOf("/api/job/exceptions", job), version);
  const { head = job.name, entries = [], isCut, unread = [] } = data ?? {};
  return (
    <section class="wide">
      <h2>
        Coming exceptions{" "}
        {head !== job.name && (
          <span class="quiet">
            of <NameLink namespace={job.namespace} name={head} />
          </span>
        )}
      </h2>
      {!data && <p>{error ?? "Loading…"}</p>}
      {data && entries.length === 0 && !isCut && <p>No run is excepted in the next year.</p>}
      <ul class="plain">
        {entries.map((entry) => (
          <Exception {...entry} />
        ))}
      </ul>
      {isCut && <p class="quiet">Later ones are left out.</p>}
      {unread.length > 0 && <p class="quiet">The names of the days of {unread.join(", ")} cannot be read from here.</p>}
    </section>
  );
}

function Exception({ first, last, count, message, movedTo, verdict }: Excepted): JSX.Element {
  return (
    <li>
      <Time at={first} />{" "}
      {movedTo ? (
        <>
          <b>moves to</b> <Time at={movedTo} />
        </>
      ) : (
        <b>will be {verdict}</b>
      )}
      <p class="cause quiet">
        {message}
        {count > 1 && (
          <>
            {" "}
            Likewise {counted(count - 1, "more run")}, up to <Time at={last} />.
          </>
        )}
      </p>
    </li>
  );
}

const CONCURRENCY: Record<string, string> = {
  Allow: "its runs may overlap.",
  Forbid: "a run waits for the one before it, and is skipped if the next comes due first.",
  Replace: "a new run ends the one before it.",
};

export function CronJob({ job: { cronJob } }: { job: JobDetail }): JSX.Element {
  const deadline = cronJob?.startingDeadlineSeconds;
  return (
    <section>
      <h2>Observed CronJob</h2>
      <p>cronward only reports on it, and starts and stops none of its runs.</p>
      {cronJob && (
        <p>
          <code>{cronJob.concurrencyPolicy}</code>: {CONCURRENCY[cronJob.concurrencyPolicy]}
        </p>
      )}
      {deadline !== undefined && <p>A run may start up to {counted(deadline, "second")} late.</p>}
    </section>
  );
}

export function Notified({ job: { notified, runbook } }: { job: JobDetail }): JSX.Element {
  const { everyRun, failures, channels, afterFailures, owed, source } = notified;
  const audiences = Object.entries({
    "Every run": everyRun,
    [afterFailures > 1 ? `${afterFailures} failures in a row` : "Failures"]: failures,
    Channels: channels,
  }).filter(([, names]) => names.length > 0);
  return (
    <section>
      <h2>Who is notified</h2>
      {audiences.length === 0 && (
        <p>
          Nobody. Set <code>emailOnFailure</code> to hear of failures.
        </p>
      )}
      {audiences.map(([occasion, names]) => (
        <p>
          <span class="quiet">{occasion}:</span> {names.join(", ")}
        </p>
      ))}
      {source && <p class="quiet">The job names nobody, so these come from the {source}.</p>}
      {runbook?.startsWith("https://") && (
        <p>
          <a href={runbook} target="_blank" rel="noreferrer">
            Runbook
          </a>
        </p>
      )}
      {owed > 0 && <p>Still to send: {counted(owed, "notification")}.</p>}
    </section>
  );
}
