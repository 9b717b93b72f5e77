// The small things that every view shows in the same way.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import prettyMilliseconds from "pretty-ms";
import { formatDuration } from "../../core/resource/runs.js";
import type { JobSummary, Mark } from "../views.js";
import { HEALTHS, type Diagnosis, type Health } from "./health.js";
import { showTime } from "./times.js";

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

export function Zone({ schedule, timeZone }: Pick<JobSummary, "schedule" | "timeZone">): JSX.Element | null {
  return !schedule || schedule === "manual" ? null : <span class="quiet">{timeZone}</span>;
}

export function ObservedTag({ isObserved }: { isObserved?: boolean }): JSX.Element | null {
  return isObserved ? (
    <span class="tag" title="cronward only reports on this CronJob">
      observed
    </span>
  ) : null;
}

export const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

function roughly(milliseconds: number): string {
  return milliseconds < 60_000 ? "<1m" : prettyMilliseconds(milliseconds, { compact: true });
}

export function elapsedSince(time: string, now: number): string {
  return roughly(now - Date.parse(time));
}

/** In the browser's zone, and with `now` also how far off it is. */
export function Time({ at, now }: { at: string; now?: number }): JSX.Element {
  const offset = Date.parse(at) - (now ?? 0);
  const distance = roughly(Math.abs(offset));
  return (
    <time dateTime={at} title={at}>
      {showTime(at)}
      {now !== undefined && <span class="quiet"> ({offset > 0 ? `in ${distance}` : `${distance} ago`})</span>}
    </time>
  );
}

export function Cause({
  diagnosis: { cause, time, further },
  now,
}: {
  diagnosis: Diagnosis;
  now: number;
}): JSX.Element {
  return (
    <>
      {cause && (
        <p class="cause">
          {time && (
            <>
              <Time at={time} now={now} /> ·{" "}
            </>
          )}
          {cause}
        </p>
      )}
      {further && <p class="cause">{further}</p>}
    </>
  );
}

export function durationText(milliseconds: number | undefined): string {
  return milliseconds === undefined ? "–" : formatDuration(milliseconds);
}

/** A view's heading. It takes the focus when the view opens, as a new page would. */
export function Heading({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    const isFirstView = document.title === "cronward";
    document.title = `${title} · cronward`;
    if (!isFirstView) heading.current?.focus();
  }, [title]);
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
