import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { SECOND } from "../../../core/time.js";
import type { JobDetail, RunList } from "../../job/views.js";
import type { JobName } from "../../views.js";
import { useAnswer, type Live } from "../data.js";
import { diagnosisOf } from "../health.js";
import { keyOf, Link } from "../location.js";
import { Cause, Empty, Heading, HealthBadge, ObservedTag } from "../marks.js";
import { withLocalEnd } from "../times.js";
import { JobActions, useActing } from "./actions.js";
import { CronJob, Exceptions, Notified, Schedule } from "./cards.js";
import { ChainGraph } from "./chain.js";
import { RecentDurations } from "./durations.js";
import { Lock, Pool, useHolders, Waits } from "./holders.js";
import { routeOf, type JobPlace } from "./place.js";
import { RunPanel, useChosenRun, type Wanted } from "./run.js";
import { Runs } from "./runs.js";
import { tellingRunOf } from "./telling-run.js";
import { Year } from "./year.js";

/** Another job may be edited to share its lock, and a right to act may be given or taken. */
const REFRESH_MS = 10 * SECOND;

interface Props {
  live: Live;
  place: JobPlace;
  now: number;
}

export function Job({ live, place, now }: Props): JSX.Element {
  const [namespace = "", name = ""] = (place.job ?? "").split("/");
  const isListed = live.jobs.has(keyOf({ namespace, name }));
  const related = useRef<string[]>([]);
  const news = useVersion([name, ...related.current].map((name) => live.jobs.get(keyOf({ namespace, name }))));
  const version = `${news} ${Math.floor(now / REFRESH_MS)}`;
  const { data: job, error } = useAnswer<JobDetail>(routeOf("/api/job", { namespace, name }), version);
  related.current = job?.related ?? [];
  // The stream is the first to tell that the job is gone, or the right to see it.
  if (job && isListed) return <Present job={job} news={news} error={error} place={place} now={now} />;
  if (isListed || !error) return <Empty title={error ?? "Loading the job…"} />;
  return <Absent job={{ namespace, name }} refusal={error} place={place} now={now} />;
}

/** A number that changes whenever one of the values does. */
function useVersion(values: unknown[]): number {
  const last = useRef({ values, version: 0 });
  const { values: before, version } = last.current;
  const isSame = values.length === before.length && values.every((value, index) => value === before[index]);
  if (!isSame) last.current = { values, version: version + 1 };
  return last.current.version;
}

interface PresentProps extends Omit<Props, "live"> {
  job: JobDetail;
  /** Changes with the job, and with those that are related to it. */
  news: number;
  error?: string;
}

function Present({ job, news, error, place, now }: PresentProps): JSX.Element {
  const diagnosis = diagnosisOf(job, job.asOf);
  const holders = useHolders(job, now);
  const acting = useActing(job);
  const shown = useRef<string>(undefined);
  const wanted = pickIn(place) ?? tellingRunOf(job, shown.current);
  shown.current = wanted?.jobName;
  const chosen = useChosenRun(wanted, [...job.active, ...job.runs]);
  const occurrence = place.occurrence ?? (pickIn(place) && (chosen?.run ?? chosen)?.scheduledTime);
  return (
    <>
      <Title job={job}>
        <HealthBadge health={diagnosis.health} /> <ObservedTag {...job} />
      </Title>
      {error && <p class="banner warn">This may be out of date. {error}</p>}
      <Cause diagnosis={diagnosis} now={now} />
      {job.silenced && (
        <p class="cause">
          <span class="tag">silenced</span> {withLocalEnd(job.silenced)}
        </p>
      )}
      <Waits job={job} holders={holders} />
      <JobActions job={job} acting={acting} />
      <div class="cards">
        <Schedule job={job} now={now} />
        {job.exceptionsVersion && <Exceptions job={job} now={now} />}
        {job.isObserved ? <CronJob job={job} /> : <Lock job={job} holders={holders} />}
        <Pool job={job} holders={holders} />
        <Notified job={job} />
      </div>
      <div class="columns">
        <div>
          {job.isInChain && <ChainGraph job={job} at={occurrence} news={news} place={place} now={now} />}
          <section>
            <h2>Runs</h2>
            {job.active.length + job.runs.length === 0 && <p>It has not run yet.</p>}
            <Runs job={job} runs={[...job.active.toReversed(), ...job.runs]} chosen={chosen?.run} day={place.day} />
          </section>
        </div>
        <div>
          {chosen && <RunPanel job={job} chosen={chosen} isPicked={Boolean(pickIn(place))} acting={acting} now={now} />}
          <RecentDurations runs={job.runs} />
          <section>
            <h2>Commands</h2>
            {job.commands.map(({ purpose, command }) => (
              <>
                <h3>{purpose}</h3>
                <pre class="command">{command}</pre>
              </>
            ))}
          </section>
        </div>
      </div>
      {job.hasArchive && <Year job={job} recent={job.runs} chosen={chosen?.run} place={place} now={now} />}
    </>
  );
}

/** The server says why it will not show the job. The archive may still have the runs of one that was deleted. */
function Absent({ job, refusal, place, now }: Omit<Props, "live"> & { job: JobName; refusal: string }): JSX.Element {
  const { data: past, error } = useAnswer<RunList>(routeOf("/api/job/runs", job), refusal);
  if (past?.runs[0]) return <Remembered job={job} runs={past.runs} place={place} now={now} />;
  return (
    <Empty title={job.name ? keyOf(job) : "No such job"}>
      <p>{refusal}</p>
      {error && error !== refusal && <p class="quiet">{error}</p>}
      <p>
        <Link to={{}}>See all jobs</Link>
      </p>
    </Empty>
  );
}

function Remembered({
  job,
  runs,
  place,
  now,
}: Omit<Props, "live"> & { job: JobName; runs: RunList["runs"] }): JSX.Element {
  const chosen = useChosenRun(pickIn(place) ?? runs.find(({ jobName }) => jobName), runs);
  return (
    <>
      <Title job={job}>
        <span class="tag">deleted</span>
      </Title>
      <p class="cause">There is no job {keyOf(job)} any more. This is from the archive.</p>
      <div class="columns">
        <section>
          <h2>Its last runs</h2>
          <Runs job={job} runs={runs} chosen={chosen?.run} day={place.day} />
        </section>
        {chosen && <RunPanel job={job} chosen={chosen} isPicked={Boolean(pickIn(place))} now={now} />}
      </div>
      <Year job={job} recent={runs} chosen={chosen?.run} place={place} now={now} />
    </>
  );
}

function Title({ job, children }: { job: JobName; children: JSX.Element | (JSX.Element | string)[] }): JSX.Element {
  return (
    <Heading title={keyOf(job)}>
      <span class="quiet">{job.namespace}/</span>
      {job.name} {children}
    </Heading>
  );
}

function pickIn({ run, at }: JobPlace): Wanted | undefined {
  return (run ?? at) ? { jobName: run, scheduledTime: at } : undefined;
}
