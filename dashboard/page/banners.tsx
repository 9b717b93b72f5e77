// What holds for more than one job, above and below each view.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { counted } from "../../core/counted.js";
import { CutList } from "./cut-list.js";
import type { Live } from "./live.js";
import { IS_SHARED, type Place } from "./location.js";
import { describeExtent, describeSubjects, pausesInView } from "./pauses.js";
import { showTime } from "./times.js";

const PAUSES_AT_FIRST = 10;

export function Banners({ live, place }: { live: Live; place: Place }): JSX.Element {
  const { operatorDown, scope } = live;
  return (
    <>
      <Staleness live={live} />
      {operatorDown && (
        <p class="banner bad" role="alert">
          <b>The operator is down{operatorDown.since && `, and was last seen ${showTime(operatorDown.since)}`}.</b>{" "}
          Until it is back, no verdict is recorded, nobody is notified, and the states here stand still. See{" "}
          <code>cronward doctor</code>.
        </p>
      )}
      <Pauses live={live} place={place} />
      {scope && !place.job && (
        <p class="quiet">
          Only the namespace {scope.namespace} is shown{scope.isForced && ", since you may not watch them all"}.
        </p>
      )}
    </>
  );
}

function Staleness({ live: { connection, trouble, staleSince } }: { live: Live }): JSX.Element | null {
  const age = staleSince && `What you see is from ${showTime(staleSince)}.`;
  if (connection.state === "lost") {
    return (
      <p class="banner bad" role="alert">
        <b>Lost the dashboard, and trying again.</b> {connection.why} {age} <RestartHint />
      </p>
    );
  }
  if (!trouble) return null;
  return (
    <p class="banner bad" role="alert">
      <b>{trouble.kind === "lost" ? "Lost the cluster" : "Refused by the cluster"}, and trying again.</b> {age}{" "}
      {trouble.message}
    </p>
  );
}

export function RestartHint(): JSX.Element | null {
  return IS_SHARED ? null : (
    <>
      If <code>cronward dashboard</code> has stopped, run it again and open its new URL.
    </>
  );
}

function Pauses({ live, place }: { live: Live; place: Place }): JSX.Element | null {
  const { pauses, observed } = useMemo(
    () => pausesInView(live, place),
    [live.jobs, JSON.stringify(live.pauses), place.job, place.namespace],
  );
  const [first, second] = pauses;
  if (!first) return null;
  const passedBy =
    observed > 0 &&
    ` A pause does not stop observed jobs: Kubernetes still runs ${counted(observed, "observed CronJob")} there.`;
  if (!second) {
    return (
      <div class="banner warn">
        <b>Scheduling is disabled for {describeExtent(first)}:</b> {first.reason}
        {passedBy && <p>{passedBy}</p>}
      </div>
    );
  }
  return (
    <details class="banner warn">
      <summary>
        <b>Scheduling is disabled for {describeSubjects(pauses)}.</b>
        {passedBy}
      </summary>
      <CutList name="pauses" noun="pause" items={pauses} atFirst={PAUSES_AT_FIRST}>
        {(shown) => (
          <ul>
            {shown.map((pause) => (
              <li data-item tabIndex={-1}>
                For {describeExtent(pause)}: {pause.reason}
              </li>
            ))}
          </ul>
        )}
      </CutList>
    </details>
  );
}

/** What the page does not show. */
export function Limits({ live: { jobs, isPartial, blindSpots } }: { live: Live }): JSX.Element {
  return (
    <footer class="quiet">
      {isPartial && jobs.size > 0 && <p>You see only the namespaces whose ScheduledJobs you may list.</p>}
      {blindSpots.length > 0 && (
        <details>
          <summary>What this page cannot tell</summary>
          {blindSpots.map((blindSpot) => (
            <p>{blindSpot}</p>
          ))}
        </details>
      )}
    </footer>
  );
}
