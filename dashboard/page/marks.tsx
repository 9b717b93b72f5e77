// The small things that every view shows in the same way.
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { formatDuration } from "../../core/resource/runs.js";
import type { JobSummary, Mark } from "../views.js";
import { HEALTHS, type Diagnosis, type Finding, type Health } from "./health.js";
import { returnToSpot } from "./spot.js";
import { distanceTo, roughly, showTime } from "./times.js";

type Scheduled = Pick<JobSummary, "schedule" | "timeZone" | "after">;

export const VERDICTS: Record<Mark, { sign: string; tone: string }> = {
  Succeeded: { sign: "✓", tone: "good" },
  Failed: { sign: "✕", tone: "bad" },
  Missed: { sign: "!", tone: "bad" },
  Unknown: { sign: "?", tone: "warn" },
  Stopped: { sign: "■", tone: "idle" },
  Skipped: { sign: "–", tone: "idle" },
};

export function Badge({ sign, tone, label }: { sign: string; tone: string; label: string }): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      <span aria-hidden="true">{sign}</span> {label}
    </span>
  );
}

export function HealthBadge({ health }: { health: Health }): JSX.Element {
  return <Badge {...HEALTHS[health]} />;
}

/** Takes the newest first, and shows it last. */
export function Strip({ verdicts }: { verdicts: Mark[] }): JSX.Element {
  if (verdicts.length === 0) return <span class="quiet">No runs yet</span>;
  return (
    <span class="strip" role="img" aria-label={`Newest first: ${verdicts.join(", ")}`}>
      {verdicts.toReversed().map((verdict) => (
        <span class={VERDICTS[verdict].tone} title={verdict}>
          {VERDICTS[verdict].sign}
        </span>
      ))}
    </span>
  );
}

/** The zone in which a schedule is read, if it names any times. */
export function zoneShown({ schedule, timeZone, after }: Scheduled): string | undefined {
  return !schedule || schedule === "manual" || after ? undefined : timeZone;
}

export function Zone(job: Scheduled): JSX.Element | null {
  const zone = zoneShown(job);
  return zone ? <span class="quiet zone">{zone === "UTC" ? zone : `${zone} time`}</span> : null;
}

export function ObservedTag({ isObserved }: { isObserved?: boolean }): JSX.Element | null {
  return isObserved ? (
    <span class="tag" title="cronward only reports on this CronJob">
      observed
    </span>
  ) : null;
}

export function elapsedSince(time: string, now: number): string {
  return roughly(now - Date.parse(time));
}

/** In the browser's zone, and with `now` also how far off it is. */
export function Time({ at, now }: { at: string; now?: number }): JSX.Element {
  return (
    <time dateTime={at} title={at}>
      <span>{showTime(at)}</span>
      {now !== undefined && (
        <>
          {" "}
          <span class="quiet">({distanceTo(at, now)})</span>
        </>
      )}
    </time>
  );
}

/** The worst finding's badge is the caller's to place. Each further one has its badge before it. */
export function Cause({ diagnosis, now }: { diagnosis: Diagnosis; now: number }): JSX.Element {
  const inWords = ({ cause, time }: Finding): JSX.Element => (
    <>
      {time && <Time at={time} now={now} />}
      {time && cause && " · "}
      {cause}
    </>
  );
  return (
    <>
      {diagnosis.cause && <p class="cause">{inWords(diagnosis)}</p>}
      {diagnosis.further.map((finding) => (
        <p class="cause">
          {finding.health !== diagnosis.health && <HealthBadge health={finding.health} />} {inWords(finding)}
        </p>
      ))}
    </>
  );
}

export function durationText(milliseconds: number | undefined): string {
  return milliseconds === undefined ? "–" : formatDuration(milliseconds);
}

/** A view's heading. A view opens as a page would: at its top, or after Back or a reload where it was left. */
export function Heading({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  const shownTitle = useRef<string>(undefined);
  useLayoutEffect(() => {
    const [isNewView, isFirstView] = [shownTitle.current !== title, document.title === "cronward"];
    if (isNewView) document.title = `${title} · cronward`;
    shownTitle.current = title;
    if (returnToSpot(heading.current) || !isNewView || isFirstView) return;
    heading.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
  return (
    <h1 ref={heading} tabIndex={-1}>
      {children}
    </h1>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <section class="empty">
      <h1>{title}</h1>
      {children}
    </section>
  );
}
