// A job's chain as a graph, with what each step made of one occurrence. Its text says all that its lines do.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { groupBy } from "../../../core/group-by.js";
import { SECOND } from "../../../core/time.js";
import type { Chain, JobDetail, Step } from "../../job/views.js";
import { useAnswer } from "../data.js";
import { Link } from "../location.js";
import { Badge, durationText, Time } from "../marks.js";
import { graphOf, type Row } from "./graph.js";
import { placeOfRun, routeOf, type JobPlace } from "./place.js";
import { explanationOf, looksOf } from "./runs.js";

const NO_RUN = { sign: "·", tone: "idle", label: "No run" };
const RUN_IF = { Succeeded: undefined, Failed: "only on a failure", Finished: "whatever the verdict" };
const ARCHIVE_MS = 20 * SECOND;
/** In a wider row, only a failure is explained. */
const EXPLAINED_SIDE_BY_SIDE = 4;

interface Props {
  job: JobDetail;
  /** By default, the newest occurrence. */
  at?: string;
  news: number;
  place: JobPlace;
  now: number;
}

export function ChainGraph(props: Props): JSX.Element {
  const { job, place } = props;
  const { chain, error } = useChain(props);
  const { scheduledTime, earlier, later, steps = [] } = chain ?? {};
  const { rows, edges } = graphOf(steps);
  const lanes = Math.max(0, ...rows.map(({ lane }) => lane)) + 1;
  const linkTo = (occurrence: string | undefined, label: string): JSX.Element =>
    occurrence ? <Link to={{ ...place, occurrence } as JobPlace}>{label}</Link> : <span class="quiet">{label}</span>;
  return (
    <section>
      <div class="heading">
        <h2>
          Chain{" "}
          {scheduledTime && (
            <span class="quiet">
              for <Time at={scheduledTime} />
            </span>
          )}
        </h2>
        {(earlier ?? later) && (
          <span class="buttons">
            {linkTo(earlier, "Earlier")} {linkTo(later, "Later")}
          </span>
        )}
      </div>
      <p class="cause quiet" aria-live="polite">
        {chain ? tallyOf(steps) : !error && "Loading…"} {error}
      </p>
      <div class="graph" style={{ "--lanes": lanes, "--rows": rows.length }}>
        {edges.map(({ parent, child }) => (
          <Line from={{ row: parent, lane: rows[parent]!.lane }} to={{ row: child, lane: rows[child]!.lane }} />
        ))}
        {rows.map((row, index) => (
          <span class={`node ${toneOf(row)}`} style={{ gridRow: `${index + 1}`, gridColumn: `${row.lane + 1}` }} />
        ))}
        <ol>
          {rows.map((row) => (
            <Steps key={row.steps[0].name} job={job} row={row} />
          ))}
        </ol>
      </div>
    </section>
  );
}

/** One that takes the archive is long over, and is not read anew at each change of a step. */
function useChain({ job, at, news, now }: Props): { chain?: Chain; error?: string } {
  // While another occurrence loads, the link that was followed to it stays, and keeps the focus.
  const last = useRef<Chain>(undefined);
  const version = last.current?.isArchived ? `at ${Math.floor(now / ARCHIVE_MS)}` : news;
  const { data, error } = useAnswer<Chain>(routeOf("/api/job/chain", job, { at }), version);
  if (data ?? error) last.current = data;
  return {
    chain: last.current,
    error: error ?? (data?.blindSpot && `Some verdicts may be missing. ${data.blindSpot}`),
  };
}

function looksOfStep({ open, run }: Step): typeof NO_RUN {
  const latest = open ?? run;
  return latest ? looksOf(latest) : NO_RUN;
}

function tallyOf(steps: Step[]): string {
  const alike = groupBy(steps, (step) => looksOfStep(step).label.replace(NO_RUN.label, "with no run"));
  return `${[...alike].map(([label, { length }]) => `${length} ${label.toLowerCase()}`).join(", ")}.`;
}

function toneOf({ steps }: Row<Step>): string | undefined {
  const tones = steps.map((step) => looksOfStep(step).tone);
  return ["bad", "warn", "busy", "idle", "good"].find((tone) => tones.includes(tone));
}

function Line({ from, to }: Record<"from" | "to", { row: number; lane: number }>): JSX.Element {
  const bend = from.lane === to.lane ? "straight" : from.lane < to.lane ? "rightwards" : "leftwards";
  const gridColumn = `${Math.min(from.lane, to.lane) + 1} / ${Math.max(from.lane, to.lane) + 2}`;
  return <span class={`edge ${bend}`} style={{ gridRow: `${from.row + 1} / ${to.row + 1}`, gridColumn }} />;
}

function Steps({ job, row: { steps } }: { job: JobDetail; row: Row<Step> }): JSX.Element {
  const [{ after }] = steps;
  return (
    <li>
      {after.length > 0 && <p class="after">after {after.join(", ")}</p>}
      <ul class={steps.length > EXPLAINED_SIDE_BY_SIDE ? "steps many" : "steps"}>
        {steps.map((step) => {
          const { name, runIf = "Succeeded", open, run } = step;
          const [latest, looks] = [open ?? run, looksOfStep(step)];
          const isExplained = steps.length <= EXPLAINED_SIDE_BY_SIDE || looks.tone === "bad";
          const explanation = latest && isExplained && open?.waiting?.reason !== "Upstream" && explanationOf(latest);
          return (
            <li key={name} class={`${looks.tone}${name === job.name ? " own" : ""}${explanation ? " explained" : ""}`}>
              <Link to={placeOfRun({ namespace: job.namespace, name }, latest ?? {})} isCurrent={name === job.name}>
                {name}
              </Link>
              <Badge {...looks} />
              {!open && run?.durationMs !== undefined && <span class="took quiet">{durationText(run.durationMs)}</span>}
              {RUN_IF[runIf] && <span class="tag">{RUN_IF[runIf]}</span>}
              {explanation && <p class="cause">{explanation}</p>}
            </li>
          );
        })}
      </ul>
    </li>
  );
}
