// A plain reading of docs/calendars.md, one day and one minute at a time. It shares no code with the rules.
const [MINUTE, DAY] = [60_000, 86_400_000];

export interface Pattern {
  minutes: number[];
  hours: number[];
  weekdays: number[];
}

export interface Rules {
  schedule: Pattern;
  during: Pattern[];
  /** Days since 1970. */
  days: number[];
  whenExcepted: "Skip" | "NextDay" | "PreviousDay";
  firstDay?: number;
  lastDay?: number;
}

const formats = new Map<string, Intl.DateTimeFormat>();
const offsets = new Map<string, number>();

/** What the clocks show, as if that were UTC. They change on a half hour. */
function wall(zone: string, time: number): number {
  const slot = time - (time % (30 * MINUTE));
  const key = `${zone}${slot}`;
  if (!offsets.has(key)) {
    if (!formats.has(zone))
      formats.set(zone, new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short", timeStyle: "medium" }));
    offsets.set(key, Date.parse(`${formats.get(zone)!.format(slot).replace(" ", "T")}Z`) - slot);
  }
  return time + offsets.get(key)!;
}

const dayOf = (wallTime: number) => Math.floor(wallTime / DAY);

/** The first instant that shows a wall time. One that is skipped runs in the hour after the change. */
function instant(zone: string, wallTime: number): number {
  const noon = dayOf(wallTime) * DAY;
  const [early, late] = [noon - 2 * DAY, noon + 2 * DAY].map((time) => wallTime - (wall(zone, time) - time));
  const shown = [early!, late!].find((time) => wall(zone, time) === wallTime);
  if (shown !== undefined) return shown;
  let change = late! - (late! % (30 * MINUTE));
  while (wall(zone, change) < wallTime) change += 30 * MINUTE;
  return change + ((early! - change) % (60 * MINUTE));
}

function matches({ minutes, hours, weekdays }: Pattern, wallTime: number): boolean {
  const date = new Date(wallTime);
  return (
    minutes.includes(date.getUTCMinutes()) && hours.includes(date.getUTCHours()) && weekdays.includes(date.getUTCDay())
  );
}

export class Oracle {
  readonly lines: string[] = [];
  private readonly ranEarly = new Set<number>();
  /** The runs at their own time or earlier, for as long as an occurrence is still to land on theirs. */
  private remembered: { from: number; to: number }[] = [];
  private onTheirWay: { from: number; to: number }[] = [];

  constructor(private readonly zone: string) {}

  /** Lives through a span under one set of rules. */
  live(rules: Rules, after: number, until: number): void {
    const { zone } = this;
    const dayAt = (time: number) => dayOf(wall(zone, time));
    const inBounds = (time: number) =>
      dayAt(time) >= (rules.firstDay ?? -Infinity) && dayAt(time) <= (rules.lastDay ?? Infinity);
    const isExcepted = (time: number) =>
      rules.days.includes(dayAt(time)) || rules.during.some((pattern) => matches(pattern, wall(zone, time)));

    const scheduled = new Set<number>();
    for (let day = dayOf(after) - 34; day <= dayOf(until) + 34; day++)
      for (const hour of rules.schedule.hours)
        for (const minute of rules.schedule.minutes) {
          const wallTime = day * DAY + (hour * 60 + minute) * MINUTE;
          if (matches(rules.schedule, wallTime)) scheduled.add(instant(zone, wallTime));
        }

    const clockOf = (time: number) => {
      const [shown, unchanged] = [wall(zone, time), wall(zone, time - 60 * MINUTE) + 60 * MINUTE];
      const wasSkipped = unchanged < shown && instant(zone, unchanged) === time && !matches(rules.schedule, shown);
      return (wasSkipped ? unchanged : shown) % DAY;
    };
    const landing = (from: number, step: number, start = from) => {
      for (let day = dayAt(start) + step; Math.abs(day - dayAt(from)) <= 31; day += step) {
        const time = instant(zone, day * DAY + clockOf(from));
        if (dayAt(time) === day && !isExcepted(time)) return time;
      }
      return undefined;
    };
    const originals = [...scheduled].filter(inBounds).sort((a, b) => a - b);
    const back = new Map(
      rules.whenExcepted === "PreviousDay" ? originals.filter(isExcepted).map((from) => [from, landing(from, -1)]) : [],
    );

    const say = (time: number, what: string, from?: number) => this.lines.push(line(time, what, from));
    for (let done = after; ;) {
      const coming = [...originals, ...back.values(), ...this.onTheirWay.map(({ to }) => to)];
      const time = (done = Math.min(...coming.filter((other): other is number => other !== undefined && other > done)));
      if (time > until) break;

      let isTaken = scheduled.has(time);
      for (const move of this.onTheirWay.filter(({ to }) => to === time).sort((a, b) => a.from - b.from)) {
        const further = inBounds(time) && isExcepted(time) ? landing(move.from, 1, time) : undefined;
        if (further) move.to = further;
        else if (!inBounds(time) || isExcepted(time)) say(time, "Missed Excepted", move.from);
        else {
          say(time, isTaken ? "Skipped Coalesced" : "runs", move.from);
          isTaken = true;
        }
      }
      this.onTheirWay = this.onTheirWay.filter(({ to }) => to > time);

      const early = originals.find((from) => back.get(from) === time && !this.ranEarly.has(from));
      if (early && !isTaken && inBounds(time)) {
        this.ranEarly.add(early);
        this.remembered.push({ from: early, to: time });
        say(time, "runs", early);
      }

      if (!originals.includes(time) || this.ranEarly.has(time)) continue;
      if (!isExcepted(time)) {
        this.remembered.push({ from: time, to: time });
        say(time, "runs");
      } else if (rules.whenExcepted === "Skip") say(time, "Skipped Excepted");
      else {
        const to = rules.whenExcepted === "NextDay" ? landing(time, 1) : back.get(time);
        const meetsAnother =
          to! > time
            ? scheduled.has(to!) || this.onTheirWay.some((move) => move.to === to)
            : this.remembered.some((run) => run.to === to);
        if (to === undefined || !inBounds(to)) say(time, "Missed Excepted");
        else if (meetsAnother) say(time, "Skipped Coalesced");
        else if (to < time) say(time, "Missed Excepted");
        else this.onTheirWay.push({ from: time, to });
      }
    }
    const awaited = new Set([...back].flatMap(([from, to]) => (from > until && to && inBounds(to) ? to : [])));
    this.remembered = this.remembered.filter(({ from, to }) => from > until || awaited.has(to));
  }
}

export function line(time: number, what: string, from?: number): string {
  return `${new Date(time).toISOString()} ${what}${from ? ` from ${new Date(from).toISOString()}` : ""}`;
}
