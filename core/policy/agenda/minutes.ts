import type { Expression } from "../../calendar/expression.js";
import { DAY, MINUTE } from "../../time.js";

/** The minutes that a cron expression matches, by the clock on the wall. */
export class Minutes {
  readonly isAllDay: boolean;
  private readonly ofDay = new Uint8Array(DAY / MINUTE);

  constructor(private readonly expression: Expression) {
    const { hours, minutes } = expression;
    for (const hour of hours.values) for (const minute of minutes.values) this.ofDay[hour * 60 + minute] = 1;
    this.isAllDay = !this.ofDay.includes(0);
  }

  hasDay(date: number): boolean {
    return this.expression.nextDay(date) === date;
  }

  /** @param clock The time since midnight. */
  hasClock(clock: number): boolean {
    return this.ofDay[clock / MINUTE] === 1;
  }
}
