// How a CronJob is set so that it fires a calendar's occurrences.
import { NEVER, type Calendar, type Timing } from "../calendar/calendar.js";
import { DAY } from "../time.js";

export interface Ticking extends Timing {
  suspend: boolean;
}

/** A pin has no year, so one that is further away would fire a year early. */
export const PIN_REACH = 364 * DAY;

/** For as long as nothing needs a pin, or nothing is to fire. */
export function nativeTicking({ native, zone }: Calendar, isPaused: boolean): Ticking {
  const timing = native ?? { schedule: NEVER, timeZone: zone.name };
  return { ...timing, suspend: isPaused || timing.schedule === NEVER };
}

/** One occurrence alone, in UTC. */
export function pinnedTicking(occurrence: number, now: number): Ticking {
  const date = new Date(occurrence);
  const schedule = `${date.getUTCMinutes()} ${date.getUTCHours()} ${date.getUTCDate()} ${date.getUTCMonth() + 1} *`;
  return { schedule, timeZone: "UTC", suspend: occurrence - now > PIN_REACH };
}
