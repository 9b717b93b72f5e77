// Chains, pools, replacing and calendars. A history has each by chance, so most have one or two, and some have none.
import type { Dice } from "../dice.js";
import type { CalendarResource, Json } from "../journal.js";
import type { Reach, Step } from "../steps.js";
import { ONLY_FOR_A_HEAD } from "../world/user.js";

export type Choices = [weight: number, make: () => Step | Step[]][];

export interface Theme {
  /** Before the jobs are created. */
  opening?: Step[];
  fieldsOf: (job: string) => Json;
  deeds: Choices;
  moments?: Choices;
  /** In place of the usual ones. */
  schedules?: string[];
}

/** A later one has the last word on a job's fields. */
export const THEMES = {
  calendars: { chance: 0.25, make: calendars },
  replacing: { chance: 0.12, make: replacing },
  pools: { chance: 0.25, make: pools },
  chains: { chance: 0.25, make: chains },
};

export type ThemeName = keyof typeof THEMES;

/** For two, three and four jobs: what each job after "a" runs after. */
const SHAPES = {
  2: [{ b: "a" }],
  3: [{ b: "a", c: "b" }, { b: "a", c: "a" }, { b: "a", c: "ab" }, { b: "a" }],
  4: [
    { b: "a", c: "a", d: "bc" },
    { b: "a", c: "a", d: "bc" },
    { b: "a", c: "b", d: "c" },
    { b: "a", c: "b", d: "ac" },
  ],
};

function chains(dice: Dice, jobs: string[]): Theme {
  const shape = dice.pick<Record<string, string>>(...SHAPES[jobs.length]);
  const job = () => dice.pick(...jobs);
  const runIf = () => dice.pick(undefined, undefined, "Succeeded", "Failed", "Finished");
  const reach = () => dice.pick<Reach>("onward", "onward", "only");
  // Some of these make a cycle or a second head, or name a job that is not there.
  const relink = (name: string): Step => {
    const others = [...jobs, "e"].filter((other) => other !== name);
    return [
      "edit",
      name,
      {
        schedule: null,
        ...ONLY_FOR_A_HEAD,
        after: [...new Set([dice.pick(...others), dice.pick(...others.slice(0, -1))])],
      },
    ];
  };
  const resumption = (name: string): Step[] => [
    ["pods", name, "fail", 1],
    dice.pick<Step>(["trigger", "a"], ["toMinute", 0]),
    ["wait", dice.pick(8, 25)],
    ["pods", name, "succeed", dice.pick(1, 20)],
    ["rerun", dice.pick(name, name, "a"), 0, reach()],
  ];
  return {
    fieldsOf: (name) => shape[name] && { schedule: undefined, after: [...shape[name]], runIf: runIf() },
    deeds: [
      [4, () => relink(job())],
      [2, () => ["edit", job(), { runIf: runIf() ?? null }]],
      [1, () => ["edit", job(), { schedule: "* * * * *", after: null, runIf: null }]],
      [2, () => ["create", "e", { after: [job()], runIf: runIf() }]],
      [1, () => ["deleteScheduledJob", job()]],
      [4, () => ["trigger", dice.pick("a", job()), reach()]],
      [2, () => ["backfill", dice.pick("a", job()), 1 + dice.below(3), reach()]],
      [4, () => resumption(job())],
    ],
  };
}

function pools(dice: Dice, jobs: string[]): Theme {
  const size = dice.pick(1, 1, 2);
  const job = () => dice.pick(...jobs);
  const pool = () => ({ name: dice.pick("p", "p", "p", "q"), size: dice.pick(1, 2, 3) });
  // A shared lock would leave the pool nothing to do.
  const ownLock = () => dice.chance(0.7) && { lockName: undefined };
  const rush = () =>
    jobs.flatMap((): Step[] => [
      ["trigger", job()],
      ["wait", dice.pick(0, 0, 2)],
    ]);
  // Each of these would let too many in, if the Leases of the slots did not stand in the way.
  const mishap = () =>
    dice.pick<Step>(
      ["lag", dice.pick("leases", "jobs", "pods", "scheduledjobs"), dice.pick(2, 15)],
      ["crash", 2],
      ["loseAnswers", 0.5],
      ["deleteJob", job()],
      ["edit", job(), { pool: pool() }],
    );
  return {
    moments: [[4, () => ["until", dice.pick("create leases", "update leases", "update jobs")]]],
    fieldsOf: () => dice.chance(0.9) && { pool: dice.chance(0.85) ? { name: "p", size } : pool(), ...ownLock() },
    deeds: [
      [4, () => ["edit", job(), { pool: pool() }]],
      [
        3,
        () =>
          [dice.pick(1, 2, 3)].flatMap((size) =>
            jobs.map((name): Step => ["edit", name, { pool: { name: "p", size } }]),
          ),
      ],
      [1, () => ["edit", job(), { pool: null }]],
      [1, () => ["deleteScheduledJob", job()]],
      [3, rush],
      [6, () => [...rush(), ["requests", 1 + dice.below(20)], mishap()]],
    ],
  };
}

function replacing(dice: Dice, jobs: string[]): Theme {
  const job = () => dice.pick(...jobs);
  return {
    opening: [["pods", job(), dice.pick("succeed", "hang"), dice.pick(59, 70, 150)]],
    fieldsOf: () => dice.chance(0.8) && { whenLocked: "Replace" },
    deeds: [[3, () => ["edit", job(), { whenLocked: dice.pick("Skip", "Replace") }]]],
  };
}

/** When it is 23:57:40 on 1 June in a zone. */
const NEAR_MIDNIGHT = { UTC: "23:57:40", "Europe/London": "22:57:40", "America/New_York": "03:57:40" };
const DAYS = ["2027-05-31", "2027-06-01", "2027-06-02", "2027-06-03", "2027-06-04"];

/** A history takes minutes, so it meets a new day by beginning just before midnight, or by having little to do all day. */
function calendars(dice: Dice, jobs: string[]): Theme {
  const span = dice.pick("minutes", "midnight", "midnight", "days", "days", "days");
  const timeZone = span === "midnight" ? dice.pick(...Object.keys(NEAR_MIDNIGHT)) : "UTC";
  const job = () => dice.pick(...jobs);
  const someDays = () => [
    ...DAYS.filter(() => dice.chance(span === "days" ? 0.45 : 0.3)),
    ...(dice.chance(0.15) ? [{ date: DAYS[2], to: dice.pick(DAYS[3], "2027-07-31") }] : []),
    "2028-01-01",
  ];
  const where = () => dice.pick<CalendarResource>("calendars", "calendars", "sharedCalendars");
  // None of these leaves a schedule without any run, which would make the spec invalid.
  const exception = () =>
    dice.weighted<Json>([
      [5, { calendar: "holidays" }],
      [2, { during: dice.pick("2,59 * * * *", "0-1,3 0,12 2 6 *", "* * * 6 3") }],
      [2, { date: dice.pick(...DAYS) }],
    ]);
  const except = () => (dice.chance(0.8) ? [exception()] : [exception(), exception()]);
  const whenExcepted = () =>
    dice.pick(
      "NextDay",
      "PreviousDay",
      span === "days" ? "NextDay" : "Skip",
      span === "days" ? "PreviousDay" : "Skip",
      "Skip",
    );
  const bound = () =>
    dice.pick(
      { notBefore: "2027-06-01T12:03:00Z" },
      { notBefore: DAYS[2] },
      { notAfter: DAYS[2] },
      span === "midnight" ? { notAfter: DAYS[1] } : { notAfter: "2027-06-01T12:02:00Z" },
    );
  const rebound = () => ({ notBefore: null, notAfter: null, ...(dice.chance(0.8) && bound()) });
  const nextDay = (): Step => ["toNext", dice.pick("12:00:40", "12:00:40", "12:00:59.9", "12:01:30", "12:02:50")];
  return {
    opening: [
      ...(span === "midnight" ? [["toNext", NEAR_MIDNIGHT[timeZone]] as Step] : []),
      ...(dice.chance(0.9) ? [["calendar", "holidays", someDays(), where()] as Step] : []),
    ],
    fieldsOf: () => ({ timeZone, except: except(), whenExcepted: whenExcepted(), ...(dice.chance(0.15) && bound()) }),
    deeds: [
      [10, () => ["calendar", "holidays", someDays(), where()]],
      [2, () => ["deleteCalendar", "holidays", where()]],
      [3, () => ["edit", job(), { except: dice.chance(0.8) ? except() : null }]],
      [2, () => ["edit", job(), { whenExcepted: whenExcepted() }]],
      [1, () => ["edit", job(), rebound()]],
      [2, () => [dice.pick("lag", "expire"), where(), dice.pick(2, 15, 70)]],
    ],
    ...(span === "days" && {
      schedules: ["1,2 12 * * 2", "1,2 12 * * 3", "1,3 12 2 * *", "1,2 12 1 * *", "1 12 * * *", "1,2 12 * * 2,4"],
      moments: [[5, () => [["wait", 150], nextDay()]]],
    }),
  };
}
