import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { counted } from "../../core/counted.js";
import type { JobSummary } from "../views.js";
import type { Live } from "./data.js";
import { diagnosisOf, HEALTHS, isTrouble, type Diagnosis } from "./health.js";
import { go, JobLink, keyOf, type Place } from "./location.js";
import { Cause, durationText, elapsedSince, Heading, HealthBadge, ObservedTag, Strip, Time, Zone } from "./marks.js";
import { withLocalEnd } from "./times.js";

interface Entry extends Diagnosis {
  key: string;
  job: JobSummary;
}

/** A browser lays out this many rows at once, and thousands only in seconds. */
const PAGE_SIZE = 100;
const ORDER = Object.keys(HEALTHS);

export function Overview({ live, place, now }: { live: Live; place: Place; now: number }): JSX.Element {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const entries = useMemo(() => troubleFirst(live, now), [live, now]);
  const found = entries.filter((entry) => matches(entry, place));
  const troubled = entries.filter(({ health }) => isTrouble(health)).length;
  return (
    <>
      <Heading title="Jobs">
        {troubled > 0
          ? `${troubled.toLocaleString("en")} of ${counted(entries.length, "job")} ${troubled === 1 ? "needs" : "need"} a look`
          : `${counted(entries.length, "job")}, and no trouble`}
      </Heading>
      <Filters entries={entries} place={place} />
      {found.length === 0 ? (
        <p class="empty">
          No job matches. <button onClick={() => go({})}>Clear the filters</button>
        </p>
      ) : (
        <table class="jobs">
          <thead>
            <tr>
              {["State", "Job", "Schedule", "Recent verdicts", "Last took", "Next run"].map((heading) => (
                <th>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {found.slice(0, limit).map((entry) => (
              <Row key={entry.key} entry={entry} now={now} />
            ))}
          </tbody>
        </table>
      )}
      {found.length > limit && (
        <p>
          <button onClick={() => setLimit(limit * 3)}>Show more</button>{" "}
          <span class="quiet">
            {limit} of {counted(found.length, "job")}
          </span>
        </p>
      )}
    </>
  );
}

function troubleFirst({ jobs, staleSince }: Live, now: number): Entry[] {
  const compare = (a = "", b = ""): number => (a < b ? -1 : Number(a > b));
  return [...jobs.values()]
    .map((job) => ({ key: keyOf(job), job, ...diagnosisOf(job, staleSince ?? now) }))
    .sort((a, b) => ORDER.indexOf(a.health) - ORDER.indexOf(b.health) || compare(a.key, b.key));
}

function matches({ key, job, health, cause = "" }: Entry, { q = "", namespace, state }: Place): boolean {
  const text = `${key} ${cause} ${job.isObserved ? "observed" : ""}`.toLowerCase();
  return (
    (!namespace || namespace === job.namespace) &&
    (!state || state === health || (state === "trouble" && isTrouble(health))) &&
    q
      .toLowerCase()
      .split(/\s+/)
      .every((word) => text.includes(word))
  );
}

function Filters({ entries, place }: { entries: Entry[]; place: Place }): JSX.Element {
  const namespaces = [...new Set([...entries.map(({ job }) => job.namespace), place.namespace ?? ""])]
    .filter(Boolean)
    .sort();
  const field = (name: keyof Place): object => ({
    value: place[name] ?? "",
    onInput: ({ target }: Event) => go({ ...place, [name]: (target as HTMLInputElement).value }, "replaceState"),
  });
  const option = (state: string, label: string): JSX.Element => (
    <option value={state}>
      {label} ({entries.filter((entry) => matches(entry, { state })).length})
    </option>
  );
  return (
    <div class="filters" role="search">
      <label>
        Search <input type="search" placeholder="Name or cause" {...field("q")} />
      </label>
      <label>
        Namespace
        <select {...field("namespace")}>
          <option value="">All</option>
          {namespaces.map((namespace) => (
            <option value={namespace}>{namespace}</option>
          ))}
        </select>
      </label>
      <label>
        State
        <select {...field("state")}>
          <option value="">All</option>
          {option("trouble", "Any trouble")}
          {Object.entries(HEALTHS).map(([state, { label }]) => option(state, label))}
        </select>
      </label>
    </div>
  );
}

function Row({ entry, now }: { entry: Entry; now: number }): JSX.Element {
  const { job, health } = entry;
  const isPaused = job.state === "Suspended" || job.pauses.length > 0;
  return (
    <tr>
      <td>
        <HealthBadge health={health} />
      </td>
      <th scope="row">
        <JobLink {...job} /> <ObservedTag {...job} />{" "}
        {job.isRunning && (
          <span class="tag">running{job.runningSince && ` ${elapsedSince(job.runningSince, now)}`}</span>
        )}
        {job.waitsForPool && <span class="tag">waits for the pool {job.waitsForPool}</span>}
        {job.silenced && (
          <span class="tag" title={withLocalEnd(job.silenced)}>
            silenced
          </span>
        )}
        {isPaused && health !== "paused" && <span class="tag">paused</span>}
        {job.state === "Ended" && health !== "ended" && <span class="tag">ended</span>}
        <Cause diagnosis={entry} now={now} />
      </th>
      <td title={job.schedule}>
        {job.inWords ?? (job.schedule ? <code>{job.schedule}</code> : "–")} <Zone {...job} />
      </td>
      <td>
        <Strip verdicts={job.verdicts} />
      </td>
      <td data-label="Last took">{durationText(job.lastDurationMs)}</td>
      <td data-label="Next run">{job.nextRunTime ? <Time at={job.nextRunTime} now={now} /> : "–"}</td>
    </tr>
  );
}
