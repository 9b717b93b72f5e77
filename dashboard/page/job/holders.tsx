// What a job shares with others, who has it, and what its own runs wait for.
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { counted } from "../../../core/counted.js";
import { isObstacle } from "../../../core/resource/runs.js";
import { SECOND } from "../../../core/time.js";
import type { Holder, Holders, JobDetail, GoingRun, RunName } from "../../job/views.js";
import { useAnswer } from "../data.js";
import { NameLink, routeOf, RunLink, withCommas } from "./place.js";

/** No status changes when the pod of a deleted run stops. */
const RECHECK_MS = 10 * SECOND;
const WAITS_SHOWN = 3;
const NAMES_SHOWN = 8;

interface Props {
  job: JobDetail;
  /** Absent until the cluster has been asked. */
  holders?: Holders;
}

/** This lists Jobs and pods, so it is asked only when the holders or the line change, or while somebody holds or waits. */
export function useHolders(job: JobDetail, now: number): Holders | undefined {
  const { lock, pool } = job;
  const wasHeld = useRef(false);
  const isBusy = wasHeld.current || [lock, pool].some((shared) => shared?.line[0]);
  const version = JSON.stringify([
    lock?.name,
    lock?.tenant,
    pool?.name,
    job.holders,
    isBusy && Math.floor(now / RECHECK_MS),
  ]);
  const { data, error } = useAnswer<Holders>(routeOf("/api/job/holders", job), version);
  wasHeld.current = Boolean(data && !data.blindSpot && data.lock.length + data.pool.length > 0);
  return error ? { ...job.holders, blindSpot: error } : data;
}

export function Lock({ job, holders }: Props): JSX.Element {
  const { namespace, lock } = job;
  if (!lock) {
    return (
      <section>
        <h2>Lock</h2>
        <p>None: its runs may overlap.</p>
      </section>
    );
  }
  const held = (holders ?? job.holders).lock;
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
        {stateOfLock(held.length > 0, lock.line.length > 0, holders)}
      </p>
      {held.map((holder) => (
        <p>
          Held by <HolderName namespace={namespace} {...holder} />
        </p>
      ))}
      <Some
        label="Waiting:"
        items={lock.line.map((run) => (
          <RunLink namespace={namespace} {...run} />
        ))}
      />
      <Some
        label="Shared with"
        items={lock.sharedWith.map((name) => (
          <NameLink namespace={namespace} name={name} />
        ))}
      />
      <BlindSpot holders={holders} />
    </section>
  );
}

/** It is called free only once the Jobs and pods have shown that. */
function stateOfLock(hasHolder: boolean, hasLine: boolean, holders: Holders | undefined): string {
  if (hasHolder) return "is held.";
  if (!holders) return "is being looked up…";
  if (holders.blindSpot)
    return hasLine ? "is held by a run that no status lists." : "has no holder that a status lists.";
  return hasLine ? "is being handed over." : "is free.";
}

export function Pool({ job, holders }: Props): JSX.Element | null {
  const { namespace, name, pool } = job;
  if (!pool) return null;
  const held = (holders ?? job.holders).pool;
  const isSure = holders && !holders.blindSpot;
  return (
    <section>
      <h2>Pool</h2>
      <p>
        <code>{pool.name}</code> has {!isSure && "at least "}
        {held.length} of {counted(pool.size, "slot")} taken, and {pool.line.length} waiting.
      </p>
      <Some
        label="Held by"
        items={held.map((holder) => (
          <HolderName namespace={namespace} {...holder} />
        ))}
      />
      <Line namespace={namespace} own={name} line={pool.line} />
      {pool.disagreement && <p class="cause">{pool.disagreement}</p>}
      {!job.lock && <BlindSpot holders={holders} />}
    </section>
  );
}

function Line({ namespace, own, line }: { namespace: string; own: string; line: RunName[] }): JSX.Element | null {
  if (line.length === 0) return null;
  const list = (runs: RunName[], start: number): JSX.Element => (
    <ol class="line" start={start} aria-label="In line">
      {runs.map((run) => (
        <li key={run.jobName}>
          <RunLink namespace={namespace} {...run} /> {run.name === own && <span class="tag">this job</span>}
        </li>
      ))}
    </ol>
  );
  return (
    <>
      <h3>In line</h3>
      {list(line.slice(0, NAMES_SHOWN), 1)}
      {line.length > NAMES_SHOWN && (
        <details class="rest">
          <summary>{line.length - NAMES_SHOWN} more</summary>
          {list(line.slice(NAMES_SHOWN), NAMES_SHOWN + 1)}
        </details>
      )}
    </>
  );
}

function Some({ label, items }: { label: string; items: JSX.Element[] }): JSX.Element | null {
  if (items.length === 0) return null;
  return (
    <>
      <p>
        {label} {withCommas(items.slice(0, NAMES_SHOWN))}
      </p>
      {items.length > NAMES_SHOWN && (
        <details class="rest">
          <summary>{items.length - NAMES_SHOWN} more</summary>
          {withCommas(items.slice(NAMES_SHOWN))}
        </details>
      )}
    </>
  );
}

const ODDITIES = {
  Deleted: " (deleted, but its pod has not stopped)",
  Edited: " (its job was edited after it started)",
};

function HolderName({ namespace, name, jobName, oddity }: Holder & { namespace: string }): JSX.Element {
  return (
    <>
      {name && jobName ? (
        <RunLink namespace={namespace} name={name} jobName={jobName} />
      ) : (
        (jobName ?? "a run that no job lists")
      )}
      {oddity && ODDITIES[oddity]}
    </>
  );
}

function BlindSpot({ holders }: Pick<Props, "holders">): JSX.Element | null {
  return holders?.blindSpot ? (
    <p class="cause quiet">The Jobs and pods could not be read: {holders.blindSpot}</p>
  ) : null;
}

/** The ordinary waits. An obstacle is a part of the job's diagnosis. */
export function Waits({ job, holders = job.holders }: Props): JSX.Element {
  const { namespace, name, after = [] } = job;
  const runs = job.active.filter(({ waiting }) => waiting && !isObstacle(waiting) && waiting.reason !== "Starting");
  function causeOf({ waiting, position }: GoingRun): JSX.Element {
    if (waiting?.reason === "Upstream") {
      return <>It runs after {withCommas(after.map((name) => <NameLink namespace={namespace} name={name} />))}.</>;
    }
    const held = waiting?.reason === "Lock" ? holders.lock : [];
    return (
      <>
        {waiting?.message}
        {held.length > 0 && (
          <> That is held by {withCommas(held.map((one) => <HolderName namespace={namespace} {...one} />))}.</>
        )}
        {position && ` It is number ${position} in line.`}
      </>
    );
  }
  return (
    <>
      {runs.slice(0, WAITS_SHOWN).map((run) => (
        <p class="cause">
          <span class="tag">waiting</span> <RunLink namespace={namespace} name={name} jobName={run.jobName} />:{" "}
          {causeOf(run)}
        </p>
      ))}
      {runs.length > WAITS_SHOWN && (
        <p class="cause">And {counted(runs.length - WAITS_SHOWN, "more run")}, listed below.</p>
      )}
    </>
  );
}
