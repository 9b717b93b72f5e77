import type { JSX } from "preact";
import { counted } from "../../core/counted.js";
import { HOUR, MINUTE } from "../../core/time.js";
import type { DayAhead, Pile } from "../views.js";
import { useAnswer } from "./data.js";
import { JobLink, urlOf } from "./location.js";
import { CLOCK, Empty, Heading, ObservedTag } from "./marks.js";

const BAR_MINUTES = 15;
const TIMES_NAMED = 3;

export function Day({ now }: { now: number }): JSX.Element {
  const { data: day, error } = useAnswer<DayAhead>(urlOf("/api/day"), now);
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
      {total > 0 && <Timeline day={day} peak={peak} />}
      {day.piles.length > 0 && <h2>Where jobs pile up</h2>}
      {day.piles.map((pile, index) => (
        <PileOfJobs pile={pile} isOpen={index === 0} />
      ))}
    </>
  );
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

function PileOfJobs({ pile: { times, size, spreadable, jobs }, isOpen }: { pile: Pile; isOpen: boolean }): JSX.Element {
  const further = times.length - TIMES_NAMED;
  return (
    <details open={isOpen}>
      <summary>
        <b>{counted(size, "job")}</b> at{" "}
        {times
          .slice(0, TIMES_NAMED)
          .map((time) => CLOCK.format(time))
          .join(", ")}
        {further > 0 && ` and ${counted(further, "more time")}`}{" "}
        {spreadable > 0 && <span class="quiet">· H would spread {spreadable}</span>}
      </summary>
      <ul class="pile">
        {jobs.map((job) => (
          <li>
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
              )}
            </span>
          </li>
        ))}
        {size > jobs.length && <li class="quiet">And {counted(size - jobs.length, "other")}.</li>}
      </ul>
    </details>
  );
}
