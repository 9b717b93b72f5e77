import { LRUCache } from "lru-cache";
import tzdata from "tzdata" with { type: "json" };
import { InputError } from "../errors.js";
import { DAY, floorTo, HOUR, MINUTE, SECOND } from "../time.js";

// Intl takes names that Kubernetes rejects (PST, europe/berlin) and renames others, so the IANA list decides.
const ZONE_NAMES = new Map(Object.keys(tzdata.zones).map((name) => [name.toLowerCase(), name]));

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

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    throw unknownZone(timeZone);
  }
}

function unknownZone(text: string): InputError {
  return new InputError(`"${text}" is not a known time zone. Use an IANA name such as Europe/Berlin or UTC.`);
}
