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

const ignoresTheToggle = seeing(() => ({ toggles: {} }));

/** Sees the job's own annotations changed. */
function annotated(distort: (annotations: Json, scheduledJob: Json) => Json): Decide {
  return seeing(({ scheduledJob }) => {
    const { annotations = {}, ...metadata } = scheduledJob.metadata;
    const distorted = { ...annotations, ...distort(annotations, scheduledJob) };
    return { scheduledJob: { ...scheduledJob, metadata: { ...metadata, annotations: distorted } } };
  });
}

const neverEnables = annotated((_, { status }) => status?.disabled && { "cronward.dev/scheduling-disabled": "true" });

/** Pauses for a second longer than it was asked to, and so skips the occurrence at the very end. */
const endsAPauseLate = seeing(({ toggles }) => ({
  toggles: JSON.parse(JSON.stringify(toggles).replaceAll(/(disabled-until":"[^"]+):00Z/g, "$1:01Z")),
}));

const ignoresTimedPauses = seeing(({ toggles }) => ({
  toggles: JSON.parse(JSON.stringify(toggles).replaceAll("disabled-until", "unknown")),
}));

const stopsOnATrigger = annotated(({ "cronward.dev/trigger": trigger }) => trigger && { "cronward.dev/stop": trigger });

const onlyNotesAStop: Decide = (observation, now) => {
  const plan = decide(observation, now);
  return plan.write?.kind === "patchPod" ? {} : plan;
};

const stopsByDeleting = writing("patchPod", ({ pod }, { jobs }) => ({
  kind: "deleteJob",
  job: jobs.find(({ metadata }) => metadata.uid === pod.metadata.ownerReferences[0].uid),
}));

const countsAStop = writing("writeStatus", ({ status, verdicts }) => {
  const stops = verdicts.filter(({ reason }) => reason === "Stopped").length;
  return stops > 0 && { status: { ...status, consecutiveFailures: (status.consecutiveFailures ?? 0) + stops } };
});

const rerunsWithAnotherTime = writing("patchJob", ({ job, patch }) => {
  const shifted = JSON.stringify(patch).replace(/(scheduled-time":")2027/, "$12026");
  return job.metadata.name.includes("-r") && { patch: JSON.parse(shifted) };
});

/** Shows the silence, and decides without it. */
const mailsInASilence: Decide = (observation, now) => {
  const [honest, deaf] = [decide, annotated(() => ({ "cronward.dev/silenced-until": undefined }))].map(
    (decision): Json => decision(observation, now),
  );
  const hasVerdicts = [honest, deaf].every(({ write }) => write?.verdicts?.length > 0);
  if (hasVerdicts)
    honest.write.status.outbox = deaf.write.status.outbox.filter(({ notice }) => notice !== "StillFailing");
  return honest;
};

function withholding(withheld: string): Decide {
  return storing(({ outbox }) => ({ outbox: outbox?.filter(({ notice }) => notice !== withheld) }));
}

function halving(field: string): Decide {
  return seeing(({ scheduledJob: { spec, ...rest } }) => {
    const alerts = spec.alerts?.[field] ? { ...spec.alerts, [field]: spec.alerts[field] >> 1 } : spec.alerts;
    return { scheduledJob: { ...rest, spec: { ...spec, alerts } } };
  });
}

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

const adoptsUnasked = annotated(() => ({ "cronward.dev/adopt": "true" }));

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

// A pattern saves time, by passing over the histories that lack the steps which the fault is about.
test.for<[string, Decide, string, RegExp?]>([
  ["forgets skips", forgetsSkips, "1: no verdict"],
  ["calls a failure a success", callsFailureSuccess, "1: Succeeded, though it did not"],
  ["ignores the toggle", ignoresTheToggle, "1: a disabled job ran", /"disable"/],
  ["never enables a job again", neverEnables, "1: Skipped (SchedulingDisabled) without a cause", /"enable"/],
  ["repeats an occurrence", repeatsAnOccurrence, "2: started twice"],
  ["overlooks who holds the lock", overlooksHolders, "3: a gated run overlapped another"],
  ["takes an attempt for a delivery", takesAnAttemptForDelivery, "4: a mail never came", /mailOutage/],
  ["gates every job", gatesEveryJob, "5: an ordinary job did not run in an outage", /"crash",20/],
  ["adopts a CronJob unasked", adoptsUnasked, "6: something foreign was changed", /foreignCronJob/],
  ["hides why runs wait", hidesWaits, "7: a run waits without a reason"],
  ["ignores a timed pause", ignoresTimedPauses, "1: a disabled job ran", /disableUntil",{"minute/],
  [
    "ends a pause a second late",
    endsAPauseLate,
    "1: Skipped (SchedulingDisabled) without a cause",
    /disableUntil",{"minute/,
  ],
  ["takes a trigger for a stop", stopsOnATrigger, "stop: a run was stopped unasked"],
  ["only notes a stop", onlyNotesAStop, "stop: a run went on", /"hang".*"stop"/],
  ["stops a run by deleting its Job", stopsByDeleting, "stop: a stopped run lost its log", /"hang".*"stop"/],
  ["counts a stop as a failure", countsAStop, "stop: a stopped run changed the streak", /"stop"/],
  ["reruns with another time", rerunsWithAnotherTime, "2: a rerun of another time", /"rerun"/],
  ["mails failures during a silence", mailsInASilence, "4: a mail without a verdict", /"fail".*"silence"/],
  [
    "ends a silence without a word",
    withholding("StillFailing"),
    "silence: no alert says that the job still fails",
    /"fail".*"silence"/,
  ],
  ["never warns of a slow run", withholding("Slow"), "warning: nothing told of a slow run", /slowAfter/],
  ["warns of a slow run too soon", halving("slowAfterSeconds"), "warning: Slow, though it was not", /slowAfter/],
  ["never says that no run succeeds", withholding("NoSuccess"), "warning: nothing told that no run succeeds"],
  ["says too soon that no run succeeds", halving("noSuccessForSeconds"), "warning: NoSuccess, though there was one"],
  ["writes its status every minute", pollsForEver, "rest: requests go on when all is calm"],
])("a decision that %s is caught", { timeout: 180_000 }, async ([, broken, kind, about]) => {
  let isCaught = false;
  for await (const { history, violations } of search(1, { runs: 1000, about, decide: broken })) {
    isCaught =
      violations.some((violation) => violation.kind === kind) && (await replay(history)).violations.length === 0;
    if (isCaught) break;
  }
  expect(isCaught).toBe(true);
});
