import { distance } from "fastest-levenshtein";
import { LRUCache } from "lru-cache";
import tzdata from "tzdata" with { type: "json" };
import { attempt, InputError } from "../errors.js";
import { DAY, floorTo, formatTime, HOUR, MINUTE, SECOND } from "../time.js";

// Intl takes names that Kubernetes rejects (PST, europe/berlin) and renames others, so the IANA list decides.
const ZONE_NAMES = new Map(Object.keys(tzdata.zones).map((name) => [name.toLowerCase(), name]));

/** For suggestions only: an abbreviation is ambiguous, and says nothing of daylight saving. */
const ABBREVIATIONS = new Map(
  Object.entries({
    pst: ["America/Los_Angeles", "America/Vancouver"],
    mst: ["America/Denver", "America/Phoenix"],
    cst: ["America/Chicago", "Asia/Shanghai"],
    est: ["America/New_York", "America/Toronto"],
    akst: ["America/Anchorage"],
    brt: ["America/Sao_Paulo"],
    bst: ["Europe/London"],
    cest: ["Europe/Berlin", "Europe/Paris"],
    eest: ["Europe/Athens", "Europe/Helsinki"],
    msk: ["Europe/Moscow"],
    ist: ["Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"],
    sgt: ["Asia/Singapore"],
    hkt: ["Asia/Hong_Kong"],
    jst: ["Asia/Tokyo"],
    kst: ["Asia/Seoul"],
    aest: ["Australia/Sydney", "Australia/Brisbane"],
    nzst: ["Pacific/Auckland"],
  }),
);

/** No zone changes its offset twice in this time. */
const STEP = 3 * DAY;
/** Changes are looked for, and remembered, in spans of this length. */
const SEASON = 30 * STEP;

/** A zone's UTC offsets around one day. `at` is the instant of the change, or Infinity without one. */
export interface Offsets {
  before: number;
  after: number;
  at: number;
}

/** An IANA time zone. A "wall time" is what its clocks show, written as if that were UTC. */
export class Zone {
  private static readonly known = new Map<string, Zone>();
  private readonly days = new LRUCache<number, Offsets>({ max: 64 });
  private readonly seasons = new LRUCache<number, Offsets[]>({ max: 512 });

  private constructor(
    readonly name: string,
    private readonly format: Intl.DateTimeFormat,
  ) {}

  /** Accepts any letter case; `name` is then the spelling that Kubernetes wants. */
  static named(text: string): Zone {
    const name = ZONE_NAMES.get(text.trim().toLowerCase());
    if (name === undefined) throw unknownZone(text);
    const zone = Zone.known.get(name) ?? new Zone(name, offsetFormat(name));
    Zone.known.set(name, zone);
    return zone;
  }

  offsetAt(time: number): number {
    const [, sign, hours = 0, minutes = 0] = /GMT(?:([+-])(\d+):(\d+))?/.exec(this.format.format(time)) ?? [];
    return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
  }

  /** The offsets that the wall times of this day can have. */
  offsetsOn(wallDay: number): Offsets {
    const offsets = this.days.get(wallDay) ?? this.findChange(wallDay - DAY, wallDay + 2 * DAY);
    this.days.set(wallDay, offsets);
    return offsets;
  }

  changesIn(from: number, to: number): Offsets[] {
    const changes: Offsets[] = [];
    for (let start = floorTo(SEASON, from); start < to; start += SEASON) changes.push(...this.changesOfSeason(start));
    return changes.filter(({ at }) => from < at && at <= to);
  }

  /** RFC 3339, with the zone's offset. */
  localTime(time: number): string {
    const offset = this.offsetAt(time);
    return formatTime(time + offset).replace(
      "Z",
      `${offset < 0 ? "-" : "+"}${formatTime(Math.abs(offset)).slice(11, 16)}`,
    );
  }

  /** A time as people are shown it, and as a command takes it. */
  readonly show = (time: string | number): string => {
    const instant = new Date(time).getTime();
    return this.name === "UTC" ? formatTime(instant) : this.localTime(instant);
  };

  private changesOfSeason(start: number): Offsets[] {
    const changes =
      this.seasons.get(start) ??
      Array.from({ length: SEASON / STEP }, (_, index) => start + index * STEP)
        .map((from) => this.findChange(from, from + STEP))
        .filter(({ at }) => at < Infinity);
    this.seasons.set(start, changes);
    return changes;
  }

  private findChange(from: number, to: number): Offsets {
    const [before, after] = [this.offsetAt(from), this.offsetAt(to)];
    if (before === after) return { before, after, at: Infinity };
    while (to - from > SECOND) {
      const middle = floorTo(SECOND, (from + to) / 2);
      if (this.offsetAt(middle) === before) from = middle;
      else to = middle;
    }
    return { before, after, at: to };
  }
}

/** A job's zone. One whose own is misspelt is still paused, silenced and shown, by UTC. */
export function zoneOf({ timeZone = "UTC" }: { timeZone?: string }): Zone {
  const isKnown = ZONE_NAMES.has(timeZone.trim().toLowerCase());
  const zone = isKnown ? attempt(() => Zone.named(timeZone)) : undefined;
  return zone instanceof Zone ? zone : Zone.named("UTC");
}

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    throw unknownZone(timeZone);
  }
}

function unknownZone(text: string): InputError {
  const wanted = text.trim().toLowerCase().replaceAll(" ", "_").slice(0, 64);
  const remoteness = (name: string): number =>
    Math.min(distance(name, wanted), distance(name.split("/").at(-1) ?? "", wanted));
  const alike = [...ZONE_NAMES].filter(([name]) => name.includes("/") && remoteness(name) <= wanted.length / 4);
  const meant =
    ABBREVIATIONS.get(wanted.replace(/^([a-z]{1,2})dt$/, "$1st")) ?? alike.slice(0, 3).map(([, name]) => name);
  const names = meant.length > 0 ? meant.join(" or ") : "Europe/Berlin or UTC";
  return new InputError(`"${text}" is not a known time zone. Use an IANA name such as ${names}.`);
}
