// A table for each month, the newest first. Together they are one stop for the Tab key, and the arrows move among the days.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { go, urlOf } from "../location.js";
import {
  addDays,
  describeDay,
  firstShown,
  kindOf,
  monthsBetween,
  showFullDate,
  showMonth,
  WEEKDAYS,
  weeksOf,
  type Tally,
} from "./days.js";
import type { JobPlace } from "./place.js";

const STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  ArrowUp: -7,
  ArrowDown: 7,
  PageUp: -28,
  PageDown: 28,
  Home: -1000,
  End: 1000,
};

export function Calendar({ tally, place }: { tally: Tally; place: JobPlace }): JSX.Element {
  const [first, { today }] = [firstShown(tally), tally];
  const nearestShown = (day: string): string => (day < first ? first : day > today ? today : day);
  const [focused, setFocused] = useState<string>();
  const stop = focused ?? nearestShown(place.day ?? today);

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const day = nearestShown(addDays(stop, step));
    (event.currentTarget as HTMLElement).querySelector<HTMLElement>(`[data-day="${day}"]`)?.focus();
  }

  function cellOf(day: string): JSX.Element {
    const number = Number(day.slice(8));
    if (day < first || day > today) return <span class="date beyond">{number}</span>;
    const to: JobPlace = { job: place.job, day };
    const words = `${showFullDate(day)}: ${describeDay(day, tally)}`;
    function follow(event: MouseEvent): void {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      go(to);
    }
    return (
      <a
        class={`date ${kindOf(tally.days.get(day))}`}
        href={urlOf("/", { ...to })}
        data-day={day}
        title={words}
        aria-label={words}
        aria-current={day === place.day ? "true" : undefined}
        tabIndex={day === stop ? 0 : -1}
        onFocus={() => setFocused(day)}
        onClick={follow}
      >
        {number}
      </a>
    );
  }

  return (
    <div
      class="months"
      role="group"
      aria-label="Verdicts by day. The arrow keys move, and Enter lists a day's runs."
      onKeyDown={onKeyDown}
    >
      {monthsBetween(first, today).map((month) => (
        <table key={month}>
          <caption>{showMonth(month)}</caption>
          <thead aria-hidden="true">
            <tr>
              {WEEKDAYS.map((letter) => (
                <td>{letter}</td>
              ))}
            </tr>
          </thead>
          <tbody>
            {weeksOf(month).map((week) => (
              <tr>
                {week.map((day) => (
                  <td>{day && cellOf(day)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      ))}
    </div>
  );
}
