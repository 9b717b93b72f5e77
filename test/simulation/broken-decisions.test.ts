// The search has to find each of these faults by itself, in a history that the real decision gets through.
import { expect, test } from "vitest";
import { decide } from "../../core/decision/decide.js";
import type { Json } from "./journal.js";
import type { Decide } from "./operator/process.js";
import { replay, search } from "./search/search.js";

function seeing(distort: (observation: Json) => Json): Decide {
  return (observation, now) => decide({ ...observation, ...distort(observation) }, now);
}

function writing(kind: string, distort: (write: Json, observation: Json) => Json): Decide {
  return (observation, now) => {
    const plan = decide(observation, now);
    return plan.write?.kind === kind
      ? { ...plan, write: { ...plan.write, ...distort(plan.write, observation) } }
      : plan;
  };
}

function storing(distort: (status: Json) => Json): Decide {
  return writing("writeStatus", ({ status }) => ({ status: { ...status, ...distort(status) } }));
}

const forgetsSkips = storing(({ runs }) => ({ runs: runs?.filter(({ verdict }) => verdict !== "Skipped") }));

const callsFailureSuccess = storing(({ runs }) => ({
  runs: runs?.map((run) => (run.verdict === "Failed" ? { ...run, verdict: "Succeeded" } : run)),
}));

const ignoresTheToggle = seeing(() => ({ disabled: undefined }));

const neverEnables = seeing(({ disabled, scheduledJob }) => ({ disabled: scheduledJob.status?.disabled ?? disabled }));

/** Tells each admitted run that it is the first occurrence of its hour. */
const repeatsAnOccurrence = writing("patchJob", ({ patch }) => ({
  patch: JSON.parse(JSON.stringify(patch).replace(/(scheduled-time":"[^T]+T\d\d):\d\d:00/, "$1:01:00")),
}));

const overlooksHolders = seeing(({ lockOf }) => ({ lockOf: (id) => ({ ...lockOf(id), jobs: [], pods: [] }) }));

const takesAnAttemptForDelivery = seeing(({ receipts, scheduledJob }) => ({
  receipts: new Map(
    (scheduledJob.status?.outbox ?? [])
      .filter(({ id }) => receipts.has(id))
      .map(({ id, to }) => [id, { delivered: to, refused: [] }]),
  ),
}));

const gatesEveryJob = seeing(({ scheduledJob }) => ({
  scheduledJob: { ...scheduledJob, spec: { ...scheduledJob.spec, catchUp: "Latest" } },
}));

const adoptsUnasked = seeing(({ scheduledJob: { metadata, ...rest } }) => ({
  scheduledJob: {
    ...rest,
    metadata: { ...metadata, annotations: { ...metadata.annotations, "cronward.dev/adopt": "true" } },
  },
}));

/** Keeps its reasons in a field that no user reads, so that it still comes to rest. */
const hidesWaits: Decide = (observation, now) => {
  const rename = (status: Json, from: string, to: string) =>
    status && { ...status, active: status.active?.map(({ [from]: wait, ...run }) => ({ ...run, [to]: wait })) };
  const { scheduledJob } = observation;
  const status = rename(scheduledJob.status, "hidden", "waiting");
  return storing((next) => rename(next, "waiting", "hidden"))(
    { ...observation, scheduledJob: { ...scheduledJob, status } },
    now,
  );
};

const pollsForEver: Decide = (observation, now) => {
  const plan = decide(observation, now);
  const { status } = observation.scheduledJob;
  if (plan.write || plan.lookup || !status) return plan;
  if (now % 60_000 > 0) return { wakeAt: Math.min(plan.wakeAt ?? Infinity, now - (now % 60_000) + 60_000) };
  return { write: { kind: "writeStatus", status, events: [], verdicts: [] } };
};

test.for<[string, Decide, string]>([
  ["forgets skips", forgetsSkips, "1: no verdict"],
  ["calls a failure a success", callsFailureSuccess, "1: Succeeded, though it did not"],
  ["ignores the toggle", ignoresTheToggle, "1: a disabled job ran"],
  ["never enables a job again", neverEnables, "1: Skipped (SchedulingDisabled) without a cause"],
  ["repeats an occurrence", repeatsAnOccurrence, "2: started twice"],
  ["overlooks who holds the lock", overlooksHolders, "3: a gated run overlapped another"],
  ["takes an attempt for a delivery", takesAnAttemptForDelivery, "4: a mail never came"],
  ["gates every job", gatesEveryJob, "5: an ordinary job did not run in an outage"],
  ["adopts a CronJob unasked", adoptsUnasked, "6: something foreign was changed"],
  ["hides why runs wait", hidesWaits, "7: a run waits without a reason"],
  ["writes its status every minute", pollsForEver, "rest: requests go on when all is calm"],
])("a decision that %s is caught", { timeout: 180_000 }, async ([, broken, kind]) => {
  let isCaught = false;
  for await (const { history, violations } of search(1, { runs: 1000, decide: broken })) {
    isCaught =
      violations.some((violation) => violation.kind === kind) && (await replay(history)).violations.length === 0;
    if (isCaught) break;
  }
  expect(isCaught).toBe(true);
});
