// Random histories of an observed job: the real decision gets through them, and a broken one does not.
import { expect, test } from "vitest";
import { decide } from "../../core/decision/decide.js";
import { specified, storing } from "./distortions.js";
import type { Json } from "./journal.js";
import type { Decide } from "./operator/process.js";
import { describeFailure, minimize, replay, search, USUALLY_ARCHIVED } from "./search/search.js";
import type { Step } from "./steps.js";

test("the first histories of a seed show no violation", async () => {
  for await (const { run, history, violations } of search(1, {
    runs: 12,
    themes: "observing",
    archived: USUALLY_ARCHIVED,
  })) {
    const failure = violations[0] && describeFailure(await minimize(history, violations[0].kind));
    expect(failure, `THEMES=observing SEED=1 RUN=${run}`).toBeUndefined();
  }
});

function recording(distort: (run: Json) => Json | Json[]): Decide {
  return storing(({ runs }) => ({ runs: runs?.flatMap(distort) }));
}

function calling(reason: string, outcome: Json): Decide {
  return recording((run) => (run.reason === reason ? { ...run, ...outcome } : run));
}

const skipsWhatRan = storing(({ runs }) => ({
  runs: runs?.length === 1 ? [...runs, { ...runs[0], verdict: "Skipped", jobName: undefined }] : runs,
}));

const forgetsTheRecipients = specified(() => ({ emailOnFailure: [] }));

const limitsEachJob: Decide = (observation, now) => {
  const job = observation.jobs.find(({ spec, status }) => status?.active && !spec.activeDeadlineSeconds);
  const patch = { spec: { activeDeadlineSeconds: 600 } };
  return job ? { write: { kind: "patchJob", job, patch } } : decide(observation, now);
};

/** A failure at 12:01 that holds the next tick, a suspension over 12:04, and a stall over 12:06. */
const EVENTFUL: Step[] = [
  ["mayObserve"],
  ["cronJob", "a", { concurrencyPolicy: "Forbid", startingDeadlineSeconds: 20 }],
  ["observe", "a"],
  ["pods", "a", "fail", 100],
  ["wait", 60],
  ["pods", "a", "succeed"],
  ["wait", 110],
  ["cronJob", "a", { suspend: true }],
  ["wait", 60],
  ["cronJob", "a", { suspend: false }],
  ["wait", 60],
  ["stall", "cronjob-controller", 60],
  ["wait", 70],
];

test("the real decision gets through an eventful history", async () => {
  expect((await replay(EVENTFUL)).violations).toEqual([]);
});

test.for<[string, Decide, string]>([
  ["writes to a Job", limitsEachJob, "observed: the operator wrote to it"],
  ["forgets a failure", recording((run) => (run.verdict === "Failed" ? [] : run)), "observed: a Job without a verdict"],
  [
    "calls a failure a success",
    calling("ExitCode", { verdict: "Succeeded" }),
    "observed: a verdict that its Job belies",
  ],
  ["forgets skips", recording((run) => (run.verdict === "Skipped" ? [] : run)), "observed: a tick without a verdict"],
  ["skips a tick that ran", skipsWhatRan, "observed: a tick with two verdicts"],
  ["calls a held tick missed", calling("LockHeld", { verdict: "Missed" }), "observed: Missed without a cause"],
  ["calls a suspended tick missed", calling("Suspended", { verdict: "Missed" }), "observed: Missed without a cause"],
  [
    "blames a stall on the lock",
    calling("DeadlinePassed", { verdict: "Skipped", reason: "LockHeld" }),
    "observed: Skipped (LockHeld) without a cause",
  ],
  ["alerts nobody", forgetsTheRecipients, "4: a mail never came"],
])("the oracle catches a decision that %s", async ([, decide, kind]) => {
  const { violations } = await replay(EVENTFUL, { decide });
  expect(violations.map((violation) => violation.kind)).toContain(kind);
});
