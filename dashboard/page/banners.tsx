import type { JSX } from "preact";
import { counted } from "../../core/counted.js";
import type { JobSummary } from "../views.js";
import type { Live } from "./data.js";
import { keyOf } from "./location.js";
import { CLOCK } from "./marks.js";
import { showTime } from "./times.js";

const PLACES_NAMED = 5;

export function Banners({
  live: { jobs, scope, trouble, isLoaded, isOrphaned, staleSince },
}: {
  live: Live;
}): JSX.Element {
  const age = isLoaded && `What you see is from ${CLOCK.format(staleSince)}.`;
  const disabled = disabledPlaces([...jobs.values()]);
  const passedBy = observedAmidPauses([...jobs.values()]).length;
  return (
    <div aria-live="polite">
      {isOrphaned ? (
        <p class="banner bad" role="alert">
          <b>The dashboard has stopped.</b> {age} Run <code>cronward dashboard</code> again, and open its new URL.
        </p>
      ) : (
        trouble &&
        isLoaded && (
          <p class="banner bad" role="alert">
            <b>Lost the cluster, and trying again.</b> {age} {trouble.message}
          </p>
        )
      )}
      {disabled.slice(0, PLACES_NAMED).map(([place, reason]) => (
        <p class="banner warn">
          <b>Scheduling is disabled for {place}:</b> {reason}
        </p>
      ))}
      {disabled.length > PLACES_NAMED && (
        <p class="banner warn">It is disabled in {disabled.length - PLACES_NAMED} more places.</p>
      )}
      {passedBy > 0 && (
        <p class="banner warn">
          <b>A pause does not stop observed jobs.</b> Kubernetes still runs {counted(passedBy, "observed CronJob")}{" "}
          there.
        </p>
      )}
      {scope && (
        <p class="quiet">
          Only the namespace {scope.namespace} is shown{scope.isForced && ", since you may not watch them all"}.
        </p>
      )}
    </div>
  );
}

/** An observed job has no pauses of its own, so those of its neighbours tell. */
function observedAmidPauses(jobs: JobSummary[]): JobSummary[] {
  const pausedAt = (level: string): JobSummary[] =>
    jobs.filter(({ pauses }) => pauses.some((pause) => pause.level === level));
  const isClusterPaused = pausedAt("cluster").length > 0;
  const namespaces = new Set(pausedAt("namespace").map(({ namespace }) => namespace));
  return jobs.filter((job) => job.isObserved && job.nextRunTime && (isClusterPaused || namespaces.has(job.namespace)));
}

/** Each place, with its pause's end and author, and its reason, the widest first. */
function disabledPlaces(jobs: JobSummary[]): [string, string][] {
  const names = {
    cluster: (): string => "the whole cluster",
    namespace: (job: JobSummary): string => `the namespace ${job.namespace}`,
    job: (job: JobSummary): string => `the job ${keyOf(job)}`,
  };
  const places = Object.entries(names).flatMap(([level, nameOf]) =>
    jobs.flatMap((job) =>
      job.pauses
        .filter((pause) => pause.level === level)
        .map(({ until, by, reason }): [string, string] => [
          `${nameOf(job)}${until ? ` until ${showTime(until)}` : ""}${by ? ` by ${by}` : ""}`,
          reason,
        ]),
    ),
  );
  return [...new Map(places)];
}
