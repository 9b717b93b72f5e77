import type { JSX } from "preact";
import { counted } from "../../../core/counted.js";
import type { JobDetail } from "../../job/views.js";
import { useAnswer, type Live } from "../data.js";
import { diagnosisOf } from "../health.js";
import { JobLink, keyOf, Link, urlOf, type Place } from "../location.js";
import { Cause, Empty, Heading, HealthBadge, ObservedTag, Time, Zone } from "../marks.js";
import { Durations, Log, Runs } from "./runs.js";
import { withLocalEnd } from "../times.js";

export function Job({ live, place, now }: { live: Live; place: Place; now: number }): JSX.Element {
  const [namespace, name] = (place.job ?? "").split("/");
  // Any job's change may concern this one's lock or pool.
  const { data: job, error } = useAnswer<JobDetail>(urlOf("/api/job", { namespace, name }), live.jobs);
  if (!live.jobs.has(place.job ?? "")) {
    return (
      <Empty title={`There is no job ${place.job}`}>
        <p>
          It may have been deleted. <Link to={{}}>See all jobs</Link>
        </p>
      </Empty>
    );
  }
  if (!job) return <Empty title={error ?? "Loading the job…"} />;

  const diagnosis = diagnosisOf(job, live.staleSince ?? now);
  const failed =
    diagnosis.health === "failing" || diagnosis.health === "recovered" ? job.lastFailure?.jobName : undefined;
  const chosen =
    place.run ??
    failed ??
    [...job.active.filter((run) => run.admitted), ...job.runs].find((run) => run.jobName)?.jobName;
  // The URL can name anything, and this goes into a shell.
  const isKnownRun = chosen && [...job.active, ...job.runs, job.lastFailure].some((run) => run?.jobName === chosen);
  const commands = [
    ...job.commands,
    ...(isKnownRun ? [{ purpose: "Read the whole log", command: `${job.logsCommand} --run ${chosen}` }] : []),
  ];
  return (
    <>
      <Heading title={keyOf(job)}>
        <span class="quiet">{job.namespace}/</span>
        {job.name} <HealthBadge health={diagnosis.health} /> <ObservedTag {...job} />
      </Heading>
      <Cause diagnosis={diagnosis} now={now} />
      <div class="cards">
        <section>
          <h2>Schedule</h2>
          <p>
            {job.inWords} <Zone {...job} />
          </p>
          {!job.after && (job.schedule ? <pre>{job.schedule}</pre> : <p>None while its CronJob cannot be observed.</p>)}
          <Names label="Runs after" namespace={job.namespace} names={job.after ?? []} />
          <Names label="Followed by" namespace={job.namespace} names={job.children} />
          {job.terms.map((line) => (
            <p>{line}</p>
          ))}
          {job.pauses
            .map(withLocalEnd)
            .filter((pause) => pause !== diagnosis.cause)
            .map((pause) => (
              <p class="cause">{pause}</p>
            ))}
          {job.nextRunTime && (
            <p>
              Next: <Time at={job.nextRunTime} now={now} />
            </p>
          )}
        </section>
        {job.isObserved ? <CronJob job={job} /> : <Lock job={job} />}
        <Pool job={job} />
        <Notified job={job} />
      </div>
      <div class="columns">
        <Runs job={job} chosen={chosen} />
        <div>
          {chosen && <Log job={job} jobName={chosen} isPicked={chosen === place.run} now={now} />}
          <Durations job={job} />
          <section>
            <h2>Commands</h2>
            {commands.map(({ purpose, command }) => (
              <>
                <h3>{purpose}</h3>
                <pre class="command">{command}</pre>
              </>
            ))}
          </section>
        </div>
      </div>
    </>
  );
}

const CONCURRENCY: Record<string, string> = {
  Allow: "its runs may overlap.",
  Forbid: "a run waits for the one before it, and is skipped if the next comes due first.",
  Replace: "a new run ends the one before it.",
};

function CronJob({ job: { cronJob } }: { job: JobDetail }): JSX.Element {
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

function Lock({ job: { namespace, lock } }: { job: JobDetail }): JSX.Element {
  if (!lock)
    return (
      <section>
        <h2>Lock</h2>
        <p>None: its runs may overlap.</p>
      </section>
    );
  return (
    <section>
      <h2>Lock</h2>
      <p>
        <code>{lock.name}</code>
        {lock.tenant && (
          <>
            {" "}
            for <code>{lock.tenant}</code>
          </>
        )}{" "}
        is {lock.holders.length > 0 ? "held" : "free"}.
      </p>
      {lock.holders.map(({ name, jobName }) => (
        <p>
          Held by <Link to={{ job: keyOf({ namespace, name }), run: jobName }}>{jobName}</Link>
        </p>
      ))}
      <Names label="Shared with" namespace={namespace} names={lock.sharedWith} />
    </section>
  );
}

function Pool({ job: { pool, active } }: { job: JobDetail }): JSX.Element | null {
  if (!pool) return null;
  const position = pool.line.findIndex((jobName) => active.some((run) => run.jobName === jobName)) + 1;
  return (
    <section>
      <h2>Pool</h2>
      <p>
        <code>{pool.name}</code> has {pool.holders.length} of {counted(pool.size, "slot")} taken, and {pool.line.length}{" "}
        waiting.
      </p>
      {pool.holders.length > 0 && <p>Held by {pool.holders.join(", ")}</p>}
      {position > 0 && <p>This job's run is number {position} in line.</p>}
      {pool.disagreement && <p class="cause">{pool.disagreement}</p>}
    </section>
  );
}

function Names({ label, namespace, names }: { label: string; namespace: string; names: string[] }): JSX.Element | null {
  if (names.length === 0) return null;
  return (
    <p>
      {label}{" "}
      {names.map((name, index) => (
        <>
          {index > 0 && ", "}
          <JobLink namespace={namespace} name={name} />
        </>
      ))}
    </p>
  );
}

function Notified({ job: { notified, notNotified, silenced, runbook } }: { job: JobDetail }): JSX.Element {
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
      {silenced && <p class="cause">{withLocalEnd(silenced)}</p>}
      {runbook?.startsWith("https://") && (
        <p>
          <a href={runbook} target="_blank" rel="noreferrer">
            Runbook
          </a>
        </p>
      )}
      {owed > 0 && <p>Still to send: {counted(owed, "notification")}.</p>}
      {notNotified && <p class="cause">{notNotified}</p>}
    </section>
  );
}
