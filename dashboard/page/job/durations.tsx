import type { JSX } from "preact";
import { DAY, SECOND } from "../../../core/time.js";
import type { EndedRun } from "../../job/views.js";
import { durationText, VERDICTS } from "../marks.js";
import { showTime } from "../times.js";
import { showDate, type Tally } from "./days.js";

/** A job may keep 100 verdicts, and a phone has no room for so many bars. */
const BARS_SHOWN = 20;

export function RecentDurations({ runs: all }: { runs: EndedRun[] }): JSX.Element | null {
  const runs = all
    .filter(({ durationMs }) => durationMs !== undefined)
    .slice(0, BARS_SHOWN)
    .toReversed();
  if (runs.length === 0) return null;
  const longest = Math.max(SECOND, ...runs.map(({ durationMs = 0 }) => durationMs));
  const label = `Oldest first: ${runs.map(({ durationMs }) => durationText(durationMs)).join(", ")}`;
  return (
    <section>
      <h2>
        Durations <span class="quiet">oldest first, up to {durationText(longest)}</span>
      </h2>
      <div class="plot durations" role="img" aria-label={label}>
        {runs.map(({ mark, durationMs = 0, scheduledTime }) => (
          <div
            class={VERDICTS[mark].tone}
            style={{ height: `${(100 * durationMs) / longest}%` }}
            title={`${showTime(scheduledTime)}: ${mark}, ${durationText(durationMs)}`}
          >
            <span>{VERDICTS[mark].sign}</span>
          </div>
        ))}
      </div>
    </section>
  );
}

/** A bar for each day that had a run: dark up to its median, and light up to its longest. */
export function DurationsOverTime({ tally }: { tally: Tally }): JSX.Element | null {
  const days = [...tally.days.values()]
    .flatMap(({ day, medianMs, longestMs = 0 }) =>
      day < tally.first || medianMs === undefined ? [] : { day, medianMs, longestMs },
    )
    .sort((a, b) => a.day.localeCompare(b.day));
  const [oldest, newest] = [days[0], days.at(-1)];
  if (!oldest || !newest || oldest === newest) return null;
  const peak = days.reduce((a, b) => (b.longestMs > a.longestMs ? b : a));
  const height = Math.max(SECOND, peak.longestMs);
  const xOf = (day: string): number => (Date.parse(day) - Date.parse(oldest.day)) / DAY;
  const bar = (day: string, length: number, kind: string): JSX.Element => {
    const share = Math.max(1, (100 * length) / height);
    return <rect class={kind} x={xOf(day) + 0.1} width={0.8} y={100 - share} height={share} />;
  };
  const summary = [
    `The median went from ${durationText(oldest.medianMs)} on ${showDate(oldest.day)} to ${durationText(newest.medianMs)} on ${showDate(newest.day)}.`,
    `The longest run took ${durationText(peak.longestMs)}, on ${showDate(peak.day)}.`,
  ].join(" ");
  return (
    <section>
      <h2>
        Durations over time <span class="quiet">each day's median, and lighter its longest</span>
      </h2>
      <p class="cause">{summary}</p>
      <div class="trend" aria-hidden="true">
        <span>{durationText(height)}</span>
        <svg viewBox={`0 0 ${xOf(newest.day) + 1} 100`} preserveAspectRatio="none">
          {days.map(({ day, medianMs, longestMs }) => (
            <g>
              <title>{`${showDate(day)}: median ${durationText(medianMs)}, longest ${durationText(longestMs)}`}</title>
              {bar(day, longestMs, "longest")}
              {bar(day, medianMs, "median")}
            </g>
          ))}
        </svg>
        <div>
          <span>{showDate(oldest.day)}</span>
          <span>{showDate(newest.day)}</span>
        </div>
      </div>
    </section>
  );
}
