import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { counted } from "../../core/counted.js";
import { floorTo, HOUR, MINUTE } from "../../core/time.js";
import type { DayAhead, JobSummary, Pile } from "../views.js";
import { CutList } from "./cut-list.js";
import { useAnswer } from "./data.js";
import { keyOf, type Live } from "./live.js";
import { JobLink, urlOf } from "./location.js";
import { Empty, Heading, ObservedTag, Zone } from "./marks.js";
import { BROWSER_ZONE, CLOCK, roughly, showTime } from "./times.js";

const BAR_MINUTES = 15;
const TIMES_NAMED = 3;
const PILES_AT_FIRST = 8;
const JOBS_AT_FIRST = 10;
/** With thousands of jobs, the day is much work for the server. Sooner than this, only an edit or a pause asks again. */
const REFRESH_MS = 5 * MINUTE;

export function Day({ live: { jobs, now } }: { live: Live }): JSX.Element {
  const timings = useMemo(() => [...jobs.values()].map(timingOf).join(), [jobs]);
  const { data: day, error } = useAnswer<DayAhead>(urlOf("/api/day"), `${floorTo(REFRESH_MS, now)} ${timings}`);
  if (!day) return <Empty title={error ?? "Working out the day…"} />;
  const [total, peak] = [day.starts.reduce((sum, starts) => sum + starts), Math.max(...day.starts)];
  return (
    <>
      <Heading title="The day ahead">{counted(total, "run")} in the next 24 hours</Heading>
      <p>
        {peak > 1 ? `The busiest minute starts ${peak}.` : "No two start in the same minute."}{" "}
        {day.peakWithH < peak && (
          <>
            With <code>H</code> for the minute, which gives each job one of its own, it would start {day.peakWithH}.
          </>
        )}
      </p>
      <p class="quiet">
        From {showTime(day.from)}. Times are in {BROWSER_ZONE}.
      </p>
      {error && <p class="banner bad">It could not be worked out anew. {error}</p>}
      {total > 0 && <Timeline day={day} peak={peak} />}
      {day.piles.length > 0 && <h2>Where jobs pile up</h2>}
      <CutList name="piles" noun="pile" items={day.piles} atFirst={PILES_AT_FIRST}>
        {(piles) => piles.map((pile, index) => <PileOfJobs key={nameOf(pile)} pile={pile} isOpen={index === 0} />)}
      </CutList>
    </>
  );
}

/** Unlike the rest of a summary, this stays the same from run to run. */
function timingOf(job: JobSummary): string {
  return [keyOf(job), job.schedule, job.timeZone, job.state, Boolean(job.nextRunTime)].join();
}

function Timeline({ day: { from, starts, spreadable }, peak }: { day: DayAhead; peak: number }): JSX.Element {
  const bars = Array.from({ length: starts.length / BAR_MINUTES }, (_, bar) => {
    const minutes = starts.slice(bar * BAR_MINUTES, (bar + 1) * BAR_MINUTES);
    const size = Math.max(...minutes);
    const minute = bar * BAR_MINUTES + minutes.indexOf(size);
    return { size, movable: spreadable[minute] ?? 0, time: from + minute * MINUTE };
  });
  const hours = Array.from({ length: 24 }, (_, hour) => new Date(from).setMinutes(60) + hour * HOUR).filter(
    (time) => new Date(time).getHours() % 4 === 0 && time < from + 23.5 * HOUR,
  );
  return (
    <section>
      <h2>
        Runs that start together{" "}
        <span class="quiet">in the busiest minute of each quarter of an hour, up to {peak}</span>
      </h2>
      <div
        class="plot day"
        role="img"
        aria-label="Starts over the next 24 hours. The busiest minutes are listed below."
      >
        {bars.map(({ size, movable, time }) => (
          <div style={{ height: `${(100 * size) / peak}%` }} title={`${CLOCK.format(time)}: ${counted(size, "run")}`}>
            <div class="movable" style={{ height: `${(100 * movable) / (size || 1)}%` }} />
          </div>
        ))}
      </div>
      <div class="axis" aria-hidden="true">
        {hours.map((time) => (
          <span style={{ left: `${(100 * (time - from)) / (24 * HOUR)}%` }}>{CLOCK.format(time)}</span>
        ))}
      </div>
      {spreadable.some(Boolean) && (
        <p class="legend">
          <span class="movable" /> H would spread these <span /> These would stay
        </p>
      )}
    </section>
  );
}

/** No job is in two piles. */
function nameOf({ jobs: [first] }: Pile): string {
  return first ? keyOf(first) : "";
}

function PileOfJobs({ pile, isOpen }: { pile: Pile; isOpen: boolean }): JSX.Element {
  const { times, busiest, jobs } = pile;
  const [spreadable, others] = [jobs.filter((job) => job.withH).length, busiest.starts - jobs.length];
  const isCut = times.length > TIMES_NAMED && !stepOf(times);
  return (
    <details open={isOpen} data-item>
      <summary>
        <b>{counted(jobs.length, "job")}</b> {describeTimes(times)}
        <span class="quiet">
          {others > 0 && ` · with ${counted(others, "other")}`}
          {others > 0 && times.length > 1 && ` at ${CLOCK.format(busiest.time)}`}
          {spreadable > 0 && ` · H would spread ${spreadable}`}
        </span>
      </summary>
      {isCut && <p class="quiet">At {listed(times)}</p>}
      <CutList name={nameOf(pile)} noun="job" items={jobs} atFirst={JOBS_AT_FIRST}>
        {(shown) => (
          <ul class="pile">
            {shown.map((job) => (
              <PiledJob key={keyOf(job)} job={job} />
            ))}
          </ul>
        )}
      </CutList>
    </details>
  );
}

function PiledJob({ job }: { job: Pile["jobs"][number] }): JSX.Element {
  return (
    <li data-item>
      <span>
        <JobLink {...job} /> <ObservedTag {...job} />
      </span>
      <span>
        <code>{job.schedule}</code>
        {job.withH && (
          <>
            {" "}
            could be <code>{job.withH}</code>
          </>
        )}{" "}
        <Zone {...job} />
      </span>
    </li>
  );
}

export function describeTimes(times: number[]): string {
  if (times.length <= TIMES_NAMED) return `at ${listed(times)}`;
  const step = stepOf(times);
  return step
    ? `every ${roughly(step)} from ${CLOCK.format(times[0])}, ${counted(times.length, "time")}`
    : `at ${listed(times.slice(0, TIMES_NAMED))} and ${counted(times.length - TIMES_NAMED, "more time")}`;
}

function listed(times: number[]): string {
  return times.map((time) => CLOCK.format(time)).join(", ");
}

/** The time from each to the next, if that is always the same. */
function stepOf(times: number[]): number | undefined {
  const [step, another] = new Set(times.slice(1).map((time, index) => time - (times[index] ?? 0)));
  return another === undefined ? step : undefined;
}
