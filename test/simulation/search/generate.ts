// Random histories. Faults do most harm in the middle of something, so each comes at a moment that was sought out.
import { Dice } from "../dice.js";
import type { Action, Json, Resource } from "../journal.js";
import type { Step } from "../steps.js";
import type { End } from "../world/ends.js";
import { frozen } from "../world/json.js";
import { keepsTheRules, ONLY_FOR_A_HEAD, READERS, specWith, type ToggleLevel } from "../world/user.js";
import { THEMES, type Choices, type Theme, type ThemeName } from "./themes.js";

const WATCHED: Resource[] = ["scheduledjobs", "cronjobs", "jobs", "jobs", "pods", "pods", "leases", "configmaps"];
const WRITES: Action[] = [
  "create cronjobs",
  "update cronjobs",
  "update cronjobs/status",
  "update scheduledjobs/status",
  "create jobs",
  "update jobs",
  "delete jobs",
  "create pods",
  "update pods",
  "create leases",
  "delete leases",
];

const ALERTS = [
  { noSuccessForSeconds: 60 },
  { noSuccessForSeconds: 130, slowAfterSeconds: 15 },
  { slowAfterSeconds: 60, slowFactor: 2 },
  { slowFactor: 1.5 },
];
/** The oracle reads the verdicts off the status, so the history has to hold as many as one write can bring. */
const KEEPS = [{ successes: 0, failures: 0 }, { successes: 1, failures: 1, verdicts: 15 }, { verdicts: 100 }];

const SCHEDULES = ["* * * * *", "*/2 * * * *", "*/2 * * * *", "*/3 * * * *", "*/2 * * * *\n*/3 12 * * *", "manual"];

/** @param wanted The themes that it is to have. Without this, chance decides. */
export function generateHistory(seed: number, run: number, wanted?: ThemeName[]): Step[] {
  const dice = new Dice(seed, run);
  const chosen = (Object.keys(THEMES) as ThemeName[]).filter(
    (name) => wanted?.includes(name) ?? dice.chance(THEMES[name].chance),
  );
  const least = chosen.includes("pools") || chosen.includes("chains") ? 2 : 1;
  const jobs = ["a", "b", "c", "d"].slice(0, least + dice.pick(0, 0, 0, 0, 1, 1, 1, 1, 2));
  const themes = chosen.map((name) => THEMES[name].make(dice, jobs));
  const schedules = themes.find((theme) => theme.schedules)?.schedules;
  const moments = [...momentsOf(dice), ...themes.flatMap((theme) => theme.moments ?? [])];
  const deeds = [
    ...someOf(dice, [...userSteps(dice, jobs, schedules), ...incidentSteps(dice, jobs), ...faults(dice, jobs)]),
    ...themes.flatMap((theme) => someOf(dice, theme.deeds)),
  ];

  // Wider watches must change nothing for a managed job.
  const history: Step[] = run % 4 === 0 ? [["mayObserve"]] : [];
  if (dice.chance(0.6)) history.push(["jitter", dice.below(1000)]);
  history.push(...themes.flatMap((theme) => theme.opening ?? []));
  if (dice.chance(0.2)) history.push(...draw(dice, deeds));
  if (dice.chance(0.03)) history.push(["foreignCronJob", dice.pick(...jobs)]);
  for (const job of jobs) {
    history.push(["create", job, firstSpecOf(dice, job, themes, schedules)]);
    if (dice.chance(0.5)) history.push(["pods", job, "succeed", dice.pick(20, 59, 70, 150)]);
  }
  for (let rounds = 2 + dice.below(6); rounds > 0; rounds--) {
    history.push(...draw(dice, moments), ...draw(dice, deeds));
    while (dice.chance(0.35)) history.push(...draw(dice, deeds));
  }
  history.push(["wait", dice.pick(1, 30, 70)]);
  return schedules ? history.filter((step) => !runsAllDay(step)) : history;
}

export function draw(dice: Dice, choices: Choices): Step[] {
  const drawn = dice.weighted(choices)();
  return (Array.isArray(drawn[0]) ? drawn : [drawn]) as Step[];
}

/** A history of days would spend its time on these. */
function runsAllDay([name, , fields]: Step): boolean {
  return name === "foreignCronJob" || (fields as Json)?.schedule === "* * * * *";
}

function firstSpecOf(dice: Dice, job: string, themes: Theme[], schedules?: string[]): object {
  const own = { ...specOf(dice, 1), ...(schedules && { schedule: dice.pick(...schedules) }) };
  const spec = Object.assign(own, ...themes.map(({ fieldsOf }) => fieldsOf(job)));
  const fields = frozen(spec.after ? { ...spec, ...ONLY_FOR_A_HEAD } : spec);
  return keepsTheRules(specWith(fields)) ? fields : firstSpecOf(dice, job, themes, schedules);
}

/** A history with only a few kinds of step repeats them, and so gets further than one with a little of everything. */
export function someOf(dice: Dice, choices: Choices): Choices {
  const share = dice.pick(0.2, 0.4, 1);
  const some = choices.filter(() => dice.chance(share));
  return some.length > 0 ? some : choices;
}

function specOf(dice: Dice, share: number, schedules = SCHEDULES): object {
  const fields: [chance: number, field: string, values: unknown[]][] = [
    [0.5, "schedule", schedules],
    [0.45, "catchUp", ["None", "Latest", "All"]],
    [0.6, "lockName", ["shared", "shared", "shared", "other"]],
    [0.4, "startingDeadlineSeconds", [30, 30, 90, 300]],
    [0.3, "pendingTimeoutSeconds", [20, 90]],
    [0.15, "timeoutSeconds", [15, 100]],
    [0.25, "retries", [0, 1, 2]],
    [0.1, "lock", [true, false]],
    [0.1, "suspend", [true, false]],
    [0.3, "alerts", ALERTS],
    [0.15, "keep", KEEPS],
  ];
  const chosen = fields.filter(([chance]) => dice.chance(chance * share));
  const some = chosen.length > 0 || share === 1 ? chosen : [dice.pick(...fields)];
  return Object.fromEntries(some.map(([, field, values]) => [field, dice.pick(...values)]));
}

export function momentsOf(dice: Dice): Choices {
  return [
    [4, () => ["wait", dice.pick(0.01, 0.2, 1, 4, 11, 25, 45)]],
    [3, () => ["toMinute", dice.pick(-2, -0.02, 0, 0.1, 0.112, 1, 3.01, 30)]],
    [4, () => ["requests", 1 + dice.below(7)]],
    [2, () => ["until", "create jobs"]],
    [2, () => ["until", dice.pick<Action>("update jobs", "update pods/status", "update jobs/status", "create pods")]],
  ];
}

function userSteps(dice: Dice, jobs: string[], schedules?: string[]): Choices {
  const job = () => dice.pick(...jobs);
  const pause = (): Step =>
    dice.pick<Step>(["wait", 0.05], ["wait", 5], ["toMinute", 0], ["toMinute", 2], ["wait", 100]);
  const suspension = (name: string): Step[] => [
    ["edit", name, { suspend: true }],
    pause(),
    ["edit", name, { suspend: false }],
  ];
  return [
    [8, () => ["edit", job(), specOf(dice, 0.4, schedules)]],
    [2, () => suspension(job())],
    [3, () => [["disable"], pause(), ["enable"]]],
    [1, () => dice.pick<Step>(["disable", "namespace"], ["disable", "job", job()], ["enable"])],
    [5, () => ["trigger", job()]],
    [2, () => ["backfill", job(), 1 + dice.below(3)]],
    [0.5, () => ["cancelBackfill", job()]],
    [2, () => ["deleteJob", job()]],
    [1, () => ["deletePod", job()]],
    [1, () => ["deleteCronJob", job()]],
  ];
}

function incidentSteps(dice: Dice, jobs: string[]): Choices {
  const job = () => dice.pick(...jobs);
  const choice = () => dice.pick<number | "plain">(0, 0, 1, 2, "plain");
  const end = () =>
    dice.weighted<End>([
      [5, { minute: dice.pick(1, 1, 2, 3) }],
      [4, { seconds: dice.pick(-5, 1, 10, 45, 100, 200) }],
      [1, { text: dice.pick("2h", "", "2027-02-30") }],
    ]);
  const timedPause = (): Step => ["disableUntil", end(), dice.pick<ToggleLevel>("cluster", "namespace", "job"), job()];
  const aroundAnEnd = (): Step => ["toMinute", dice.pick(-2, -0.02, 0, 0.02, 1, 20)];
  const failing = (name: string): Step[] => [
    ["pods", name, dice.pick("fail", "fail", "hang"), dice.pick(1, 20)],
    ["until", "create pods"],
    ["wait", dice.pick(0, 0.3, 1.3, 5, 25)],
  ];
  const incident = (name: string): Step[] => [
    ...failing(name),
    dice.pick<Step>(["stop", name, choice()], ["silence", name, end()]),
    ["wait", dice.pick(0.05, 3, 35)],
    ["rerun", name, choice()],
  ];
  const queuedAndStopped = (name: string): Step[] => [
    dice.pick<Step>(["trigger", name], ["rerun", name, choice()]),
    dice.pick<Step>(["requests", 1 + dice.below(9)], ["until", "update jobs"], ["until", "create pods"]),
    ["stop", name, choice()],
  ];
  return [
    [4, () => ["stop", job(), choice()]],
    [3, () => ["rerun", job(), choice()]],
    [2, () => queuedAndStopped(job())],
    [4, () => incident(job())],
    [3, () => ["silence", job(), end()]],
    [1, () => ["clearSilence", job()]],
    [3, timedPause],
    [3, () => [timedPause(), aroundAnEnd(), dice.pick<Step>(timedPause(), ["disable"], ["crash", 70], ["wait", 70])]],
  ];
}

function faults(dice: Dice, jobs: string[]): Choices {
  const job = () => dice.pick(...jobs);
  const [brief, long] = [() => dice.pick(0.5, 2, 5, 15, 70), () => dice.pick(2, 25, 70, 130)];
  const takeover = (name: string): Step[] => [
    ["deleteCronJob", name],
    ["foreignCronJob", name],
  ];
  // Only a tick in an outage with nothing else amiss puts promise 5 to the test.
  const calmOutage = (): Step[] => [
    ["toMinute", -25],
    ["wait", 20],
    ["crash", 20],
    ["wait", 16],
  ];
  const refusal = () => dice.pick("quota", "policy", "webhook", "storage", "clash" as const);
  return [
    [5, () => ["pods", job(), dice.pick("succeed", "succeed", "fail", "hang", "vanish"), dice.pick(1, 20, 59, 150)]],
    [1.5, () => ["badImage", job(), long()]],
    [5, () => ["splitSync", job(), dice.pick(0, 0, 0.5, 2.9), dice.pick(0.1, 2, 20, 70)]],
    [2, () => ["stall", dice.pick("cronjob-controller", "job-controller", "garbage-collector"), brief()]],
    [
      7,
      () => [
        "refuse",
        dice.pick<Action>(...WRITES, "create jobs", "create events", "update leases"),
        refusal(),
        long(),
      ],
    ],
    [2, () => ["refuseFor", job(), dice.pick(...WRITES), long()]],
    [
      1,
      () =>
        dice.pick<Step>(["force", "timeZone", "Asia/Tokyo", long()], ["force", "suspend", dice.chance(0.7), long()]),
    ],
    [0.7, () => ["prune", dice.pick("lastFailure", "nextRunTime", "lastSuccessTime"), long()]],
    [0.5, () => takeover(job())],
    [
      1,
      () => [
        ["until", "create jobs"],
        ["unsuspendJob", job()],
      ],
    ],
    [6, () => ["crash", dice.pick(2, 2, 15, 70, 150)]],
    [2, calmOutage],
    [7, () => ["lag", dice.pick(...WATCHED), brief()]],
    [2, () => ["expire", dice.pick(...WATCHED), brief()]],
    [2, () => ["slow", dice.pick(100, 400, 900), long()]],
    [1.5, () => ["loseAnswers", dice.pick(0.05, 0.5, 5)]],
    [1, () => ["mailOutage", long()]],
    [1, () => ["bounce", dice.pick(READERS.all, READERS.failures), dice.pick(450, 550), long()]],
  ];
}
