// What the archive adds to a job's page: a calendar of its verdicts, the runs of one day, and durations over time.
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { counted } from "../../../core/counted.js";
import { isFailure } from "../../../core/resource/runs.js";
import { withTimesIn } from "../../../core/times-in-text.js";
import type { Days, EndedRun, RunList } from "../../job/views.js";
import type { JobName } from "../../views.js";
import { useAnswer } from "../data.js";
import { ask } from "../requests.js";
import { LOCAL } from "../times.js";
import { Calendar } from "./calendar.js";
import { Counter, type Count, type Span } from "./counter.js";
import { DAY_KINDS, firstShown, showDate, showFullDate } from "./days.js";
import { DurationsOverTime } from "./durations.js";
import { routeOf, useBroughtIntoView, type JobPlace } from "./place.js";
import { Runs, type AnyRun } from "./runs.js";

const RUNS_AT_A_TIME = 50;

interface Props {
  job: JobName;
  /** Its latest verdicts. */
  recent: EndedRun[];
  chosen?: AnyRun;
  place: JobPlace;
  now: number;
}

export function Year({ job, recent, chosen, place, now }: Props): JSX.Element {
  const [{ tally, rest, error }, setCount] = useState<Count>({ rest: "counting" });
  const leaving = useMemo(() => new AbortController(), []);
  const counter = useMemo(() => {
    const askFor = async (span: Span): Promise<Days> =>
      (await ask(routeOf("/api/job/days", job, span), { signal: leaving.signal })).json() as Promise<Days>;
    return new Counter(askFor, setCount);
  }, []);
  useEffect(() => void counter.notice(recent, now), [recent, now]);
  useEffect(() => () => leaving.abort(), []);
  // Up to 366 days are not drawn anew at each heartbeat.
  const calendar = useMemo(() => tally && <Calendar tally={tally} place={place} />, [tally, JSON.stringify(place)]);
  const first = tally && showDate(firstShown(tally));
  return (
    <>
      <section>
        <h2>The last year {tally && <span class="quiet">by the days of {tally.timeZone}</span>}</h2>
        {calendar}
        {tally && <Legend />}
        {tally?.gaps.map((gap) => (
          <p class="cause">{withTimesIn(LOCAL, gap)}</p>
        ))}
        <p class="cause" role="status">
          {error &&
            `The archive cannot be read${first ? `, so this may be out of date, and ends at ${first}` : ""}. ${error}`}
          {!error && rest === "counting" && "Counting the verdicts…"}
          {!error &&
            rest === "left" &&
            `The days before ${first} have not been counted, since this job has so many runs.`}
          {!error &&
            rest === "none" &&
            tally &&
            firstShown(tally) > tally.first &&
            `The year has no verdict before ${first}.`}
        </p>
        {error && <button onClick={() => void counter.work()}>Try again</button>}
        {!error && rest === "left" && (
          <button onClick={() => void counter.countTheRest()}>Count the rest of the year</button>
        )}
      </section>
      {place.day && (
        <RunsOfDay
          key={place.day}
          {...{ job, chosen, day: place.day }}
          isPicked={!place.run && !place.at}
          version={JSON.stringify(tally?.days.get(place.day))}
        />
      )}
      {tally && <DurationsOverTime tally={tally} />}
    </>
  );
}

function Legend(): JSX.Element {
  return (
    <ul class="key">
      {Object.entries(DAY_KINDS).map(([kind, label]) => (
        <li>
          <span class={`date ${kind}`} /> {label}
        </li>
      ))}
    </ul>
  );
}

interface DayProps extends Pick<Props, "job" | "chosen"> {
  day: string;
  isPicked: boolean;
  /** Changes with the day's verdicts. */
  version: unknown;
}

function RunsOfDay({ job, day, chosen, isPicked, version }: DayProps): JSX.Element {
  const { data, error } = useAnswer<RunList>(routeOf("/api/job/runs", job, { day }), version);
  const [limit, setLimit] = useState(RUNS_AT_A_TIME);
  const [onlyFailures, setOnlyFailures] = useState(false);
  const section = useBroughtIntoView(isPicked ? day : undefined, Boolean(data ?? error));
  const all = data?.runs ?? [];
  const failures = all.filter(isFailure);
  const runs = onlyFailures ? failures : all;
  return (
    <section ref={section} tabIndex={-1} aria-labelledby="day-heading">
      <div class="heading">
        <h2 id="day-heading">The runs of {Number.isNaN(Date.parse(day)) ? day : showFullDate(day)}</h2>
        {all.length > RUNS_AT_A_TIME && failures.length > 0 && (
          <label>
            <input type="checkbox" checked={onlyFailures} onChange={() => setOnlyFailures(!onlyFailures)} /> Only the{" "}
            {counted(failures.length, "failure")}
          </label>
        )}
      </div>
      {(error ?? all.length === 0) && <p>{error ?? (data ? "No verdict is on record for that day." : "Loading…")}</p>}
      <Runs job={job} runs={runs.slice(0, limit)} chosen={chosen} day={day} />
      {runs.length > RUNS_AT_A_TIME && (
        <button class="more" aria-disabled={limit >= runs.length} onClick={() => setLimit(4 * limit)}>
          {limit < runs.length ? `Show more: these are ${limit} of ${runs.length}` : `These are all ${runs.length}`}
        </button>
      )}
      {data?.isCut && <p class="cause">That day has more. See them with cronward history.</p>}
    </section>
  );
}
