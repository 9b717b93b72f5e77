import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { counted } from "../../core/counted.js";
import { floorTo, MINUTE, SECOND } from "../../core/time.js";
import { CutList } from "./cut-list.js";
import { select, tagsOf, troubleFirst, type Entry, type Selection } from "./entries.js";
import { HEALTHS } from "./health.js";
import type { Live } from "./live.js";
import { go, JobLink, type Place } from "./location.js";
import { Cause, durationText, elapsedSince, Heading, HealthBadge, Strip, Time, Zone } from "./marks.js";

/** A browser lays out this many rows at once, and thousands only in seconds. */
const ROWS_AT_FIRST = 100;
/** A row counts its times in minutes. */
const REDRAW_MS = 20 * SECOND;

export function Overview({ live, place }: { live: Live; place: Place }): JSX.Element {
  const minute = floorTo(MINUTE, live.staleSince ?? live.now);
  const order = useMemo(() => troubleFirst(minute), [minute]);
  const entries = useMemo(() => order(live.jobs.values()), [order, live.jobs]);
  const { q, namespace, state } = place;
  const selection = useMemo(() => select(entries, place), [entries, q, namespace, state]);
  const headline = useMemo(() => headlineOf(entries, namespace), [entries, namespace]);
  const namespaces = useMemo(
    () => [...new Set([...entries.map(({ job }) => job.namespace), namespace ?? ""])].filter(Boolean).sort(),
    [entries, namespace],
  );
  return (
    <>
      <Heading title="Jobs">{headline}</Heading>
      <Filters namespaces={namespaces} selection={selection} place={place} />
      {selection.found.length === 0 ? (
        <p class="empty">
          No job matches. <button onClick={clearFilters}>Clear the filters</button>
        </p>
      ) : (
        <CutList name="jobs" noun="job" items={selection.found} atFirst={ROWS_AT_FIRST}>
          {(shown) => <Table entries={shown} now={live.now} />}
        </CutList>
      )}
    </>
  );
}

export function headlineOf(entries: Entry[], namespace: string | undefined): string {
  const { byState } = select(entries, { namespace });
  const [all, troubled] = [byState.get("") ?? 0, byState.get("trouble") ?? 0];
  const jobs = `${counted(all, "job")}${namespace ? ` in ${namespace}` : ""}`;
  if (troubled === 0) return all > 0 ? `${jobs}, and no trouble` : jobs;
  return `${troubled.toLocaleString("en")} of ${jobs} ${troubled === 1 ? "needs" : "need"} a look`;
}

/** Its button is about to go, and would take the focus with it. */
function clearFilters(): void {
  document.querySelector<HTMLElement>(".filters input")?.focus();
  go({});
}

function Filters(props: { namespaces: string[]; selection: Selection; place: Place }): JSX.Element {
  const { namespaces, selection, place } = props;
  const { found, byNamespace, byState } = selection;
  const field = (name: keyof Place): object => ({
    value: place[name] ?? "",
    onInput: ({ target }: Event) => go({ ...place, [name]: (target as HTMLInputElement).value }, "replaceState"),
  });
  const option = (counts: Map<string, number>, value: string, label: string): JSX.Element => (
    <option key={value} value={value}>{`${label} (${(counts.get(value) ?? 0).toLocaleString("en")})`}</option>
  );
  return (
    <div class="filters" role="search">
      <label>
        Search <input type="search" placeholder="Anything in a row" {...field("q")} />
      </label>
      <label>
        Namespace
        <select {...field("namespace")}>
          {option(byNamespace, "", "All")}
          {namespaces.map((namespace) => option(byNamespace, namespace, namespace))}
        </select>
      </label>
      <label>
        State
        <select {...field("state")}>
          {option(byState, "", "All")}
          {option(byState, "trouble", "Any trouble")}
          {Object.entries(HEALTHS).map(([state, { label }]) => option(byState, state, label))}
        </select>
      </label>
      <span class="unseen" role="status">
        {(place.q ?? place.namespace ?? place.state) && `Found ${counted(found.length, "job")}`}
      </span>
    </div>
  );
}

function Table({ entries, now }: { entries: Entry[]; now: number }): JSX.Element {
  return (
    <table class="jobs">
      <thead>
        <tr>
          {["State", "Job", "Schedule", "Recent verdicts", "Last took", "Next run"].map((heading) => (
            <th>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {entries.map((entry) => (
          <Row key={entry.key} entry={entry} now={now} />
        ))}
      </tbody>
    </table>
  );
}

/** Preact passes over an element that it has seen before. */
function Row({ entry, now }: { entry: Entry; now: number }): JSX.Element {
  return useMemo(() => <Cells entry={entry} now={now} />, [entry, floorTo(REDRAW_MS, now)]);
}

function Cells({ entry: { job, diagnosis, notes }, now }: { entry: Entry; now: number }): JSX.Element {
  return (
    <tr data-item>
      <td>
        <HealthBadge health={diagnosis.health} />
      </td>
      <th scope="row">
        <JobLink {...job} />
        {tagsOf(job).map((tag) => (
          <>
            {" "}
            <span class="tag">
              {tag}
              {tag === "running" && job.runningSince && ` ${elapsedSince(job.runningSince, now)}`}
            </span>
          </>
        ))}
        <Cause diagnosis={diagnosis} now={now} />
        {notes.map((note) => (
          <p class="cause quiet">{note}</p>
        ))}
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
