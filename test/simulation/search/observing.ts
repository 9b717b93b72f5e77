// Random histories of one plain CronJob, and of the job that observes it.
import { Dice } from "../dice.js";
import type { Resource } from "../journal.js";
import type { Step } from "../steps.js";
import { draw, momentsOf, someOf } from "./generate.js";
import type { Choices } from "./themes.js";

const NAME = "a";
const WATCHED: Resource[] = ["scheduledjobs", "cronjobs", "cronjobs", "jobs", "jobs", "pods"];

const FIELDS: [chance: number, field: string, values: unknown[]][] = [
  [0.5, "schedule", ["* * * * *", "*/2 * * * *", "*/3 * * * *", "@every 90s", "@every 1m", "@every 30s"]],
  [0.7, "concurrencyPolicy", ["Allow", "Forbid", "Forbid", "Replace"]],
  [0.35, "startingDeadlineSeconds", [20, 45, 100, 300, null]],
  [0.25, "successfulJobsHistoryLimit", [0, 0, 1]],
  [0.25, "failedJobsHistoryLimit", [0, 0, 3]],
  [0.15, "ttlSecondsAfterFinished", [0, 0, 30]],
  [0.15, "activeDeadlineSeconds", [15, 100]],
  [0.3, "backoffLimit", [0, 1, 2]],
  [0.25, "restartPolicy", ["OnFailure"]],
  [0.15, "completions", [2, 3]],
  [0.1, "parallelism", [2]],
  [0.05, "suspend", [true, false]],
];

export function generateObservedHistory(seed: number, run: number): Step[] {
  const dice = new Dice(seed, run);
  const moments: Choices = [...momentsOf(dice), [3, () => ["wait", dice.pick(60, 130)]]];
  const deeds = someOf(dice, [...ownersSteps(dice), ...faults(dice)]);

  const history: Step[] = [["mayObserve"]];
  if (dice.chance(0.6)) history.push(["jitter", dice.below(1000)]);
  if (dice.chance(0.6)) history.push(fateOf(dice));
  const cronJob: Step = ["cronJob", NAME, fieldsOf(dice, 1)];
  const observer: Step = ["observe", NAME, { keep: { verdicts: 100 } }];
  const [first, second] = dice.chance(0.85) ? [cronJob, observer] : [observer, cronJob];
  history.push(first, ["wait", dice.pick(0, 5, 30, 150)], second);
  for (let rounds = 2 + dice.below(6); rounds > 0; rounds--) {
    history.push(...draw(dice, moments), ...draw(dice, deeds));
    while (dice.chance(0.3)) history.push(...draw(dice, deeds));
  }
  return [...history, ["wait", dice.pick(1, 30, 70, 130)]];
}

function fieldsOf(dice: Dice, share: number): object {
  const chosen = FIELDS.filter(([chance]) => dice.chance(chance * share));
  return Object.fromEntries(chosen.map(([, field, values]) => [field, dice.pick(...values)]));
}

function fateOf(dice: Dice): Step {
  const end = dice.pick("succeed", "succeed", "succeed", "fail", "fail", "runOutOfMemory", "hang", "vanish" as const);
  return ["pods", NAME, end, dice.pick(1, 20, 59, 70, 150)];
}

function ownersSteps(dice: Dice): Choices {
  const pause = () => dice.pick<Step>(["wait", 0.05], ["wait", 5], ["toMinute", 0], ["toMinute", 2], ["wait", 150]);
  const deletion = () => dice.pick<Step>(["deleteCronJob", NAME], ["orphanJobs", NAME]);
  return [
    [5, () => ["cronJob", NAME, fieldsOf(dice, 0.5)]],
    [4, () => [["cronJob", NAME, { suspend: true }], pause(), ["cronJob", NAME, { suspend: false }]]],
    [2, () => [deletion(), pause(), ["cronJob", NAME, fieldsOf(dice, 1)]]],
    [0.5, deletion],
    [2, () => ["jobByHand", NAME]],
    [2, () => ["deleteJob", NAME]],
    [1, () => ["deletePod", NAME]],
    [1, () => [["disable"], pause(), ["enable"]]],
  ];
}

function faults(dice: Dice): Choices {
  const [brief, long] = [() => dice.pick(0.5, 2, 5, 15, 70), () => dice.pick(2, 25, 70, 130)];
  return [
    [5, () => fateOf(dice)],
    [1, () => ["badImage", NAME, long()]],
    [2, () => ["splitSync", NAME, dice.pick(0, 0.5, 2.9), dice.pick(0.1, 2, 20)]],
    [3, () => ["stall", "cronjob-controller", long()]],
    [1, () => ["stall", dice.pick("job-controller", "garbage-collector"), brief()]],
    [3, () => ["refuse", "create jobs", "quota", long()]],
    [1, () => ["refuse", dice.pick("create pods", "update scheduledjobs/status"), "webhook", long()]],
    [6, () => ["crash", dice.pick(2, 2, 15, 70, 150)]],
    [5, () => ["lag", dice.pick(...WATCHED), brief()]],
    [3, () => ["expire", dice.pick(...WATCHED), brief()]],
    [1, () => ["slow", dice.pick(100, 900), long()]],
    [1, () => ["loseAnswers", dice.pick(0.05, 0.5, 5)]],
    [1, () => ["mailOutage", long()]],
  ];
}
