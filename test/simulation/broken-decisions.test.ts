// The search has to find each of these faults by itself, in a history that the real decision gets through.
import { expect, test } from "vitest";
import { decide } from "../../core/decision/decide.js";
import { seeing, specified, storing, writing } from "./distortions.js";
import type { Json } from "./journal.js";
import type { Decide } from "./operator/process.js";
import { replay, search } from "./search/search.js";
import type { ThemeName } from "./search/themes.js";
import { stamp } from "./time.js";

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
  return specified(({ alerts }) => alerts?.[field] && { alerts: { ...alerts, [field]: alerts[field] >> 1 } });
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

const gatesEveryJob = specified(() => ({ catchUp: "Latest" }));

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

/** Sees the statuses of the jobs above it changed. */
function lookingUp(distort: (status: Json) => Json): Decide {
  const distorted = (job: Json) =>
    job?.status?.ledger ? { ...job, status: { ...job.status, ...distort(job.status) } } : job;
  return seeing(({ neighbours }) => ({
    neighbours: { ...neighbours, named: (name) => distorted(neighbours.named(name)) },
  }));
}

const takesAStartForSuccess = lookingUp(({ active = [], ledger }) => {
  const started = active.filter(({ admitted, trigger }) => admitted && trigger === "Schedule");
  const owed = started.map(({ scheduledTime, trigger }) => ({ scheduledTime, trigger, verdict: "Succeeded" }));
  return {
    active: active.filter((run) => !started.includes(run)),
    ledger: { ...ledger, owed: [...(ledger.owed ?? []), ...owed] },
  };
});

function overlookingOwed(isOverlooked: (verdict: Json) => boolean): Decide {
  return lookingUp(({ active, ledger }) => ({
    active: active?.filter((run) => !isOverlooked(run)),
    ledger: { ...ledger, owed: ledger.owed?.filter((verdict) => !isOverlooked(verdict)) },
  }));
}

const ignoresOnly = annotated((annotations) => JSON.parse(JSON.stringify(annotations).replaceAll("@only", "")));

/** Adds to the status whatever `extra` makes of each new verdict. */
function adding(field: "runs" | "active", extra: (verdict: Json) => Json): Decide {
  return writing("writeStatus", ({ status, verdicts }) => {
    const extras = verdicts.map(extra).filter(Boolean);
    return extras.length > 0 && { status: { ...status, [field]: [...(status[field] ?? []), ...extras] } };
  });
}

const firesTwice = adding(
  "active",
  ({ scheduledTime, trigger, jobName, verdict }) =>
    verdict === "Succeeded" && /^b-/.test(jobName) && { scheduledTime, trigger, jobName: `again-${jobName}` },
);

const recordsARequestTwice = adding("runs", (run) => run.origin && { ...run, jobName: "again" });

/** A step that a rerun has reached takes its successes for failures, and leaves them in its history as they were. */
const forgetsItsSuccesses: Decide = (observation, now) => {
  const { scheduledJob } = observation;
  const relabel = (status: Json, from: string, to: string) => ({
    ...status,
    runs: status.runs?.map((run) => (run.verdict === from && !run.reason ? { ...run, verdict: to } : run)),
  });
  if (!scheduledJob.status?.active?.some(({ trigger, awaitsParents }) => trigger === "Rerun" && awaitsParents))
    return decide(observation, now);
  const status = relabel(scheduledJob.status, "Succeeded", "Failed");
  return storing((next) => relabel(next, "Failed", "Succeeded"))(
    { ...observation, scheduledJob: { ...scheduledJob, status } },
    now,
  );
};

function blaming(reason: string, instead: string): Decide {
  return storing(({ runs }) => ({ runs: runs?.map((run) => (run.reason === instead ? { ...run, reason } : run)) }));
}

/** Lets its parents' verdicts lie for a while. */
const dawdles: Decide = (observation, now) => {
  const isWaiting = observation.scheduledJob.status?.active?.some(({ awaitsParents }) => awaitsParents);
  return isWaiting && now % 20_000 > 1000 ? { wakeAt: now - (now % 20_000) + 20_000 } : decide(observation, now);
};

const addsASlot = seeing(({ poolOf, scheduledJob }) => {
  const widened = ({ spec, ...rest }: Json) => ({
    ...rest,
    spec: { ...spec, pool: spec.pool && { ...spec.pool, size: spec.pool.size + 1 } },
  });
  return {
    scheduledJob: widened(scheduledJob),
    poolOf: (name) => ({ ...poolOf(name), peers: poolOf(name).peers.map(widened) }),
  };
});

const leaksSlots = seeing(({ poolOf }) => ({
  poolOf: (name) => ({ ...poolOf(name), jobs: poolOf(name).jobs.map((job) => ({ ...job, status: {} })) }),
}));

/** Mirrors each place in line into the year before. */
const servesTheLastFirst = storing(({ active }) => {
  const mirrored = (time: string) => stamp(2 * Date.parse("2027-01-01") - Date.parse(time));
  return {
    active: active?.map((run) => (run.inLineSince > "2027" ? { ...run, inLineSince: mirrored(run.inLineSince) } : run)),
  };
});

const overlooksWhatItReplaces = seeing(({ lockOf, jobs, scheduledJob: { status } }) => {
  const isReplaced = (name: string) =>
    [...(status?.active ?? []), ...(status?.runs ?? [])].some(
      ({ jobName, stopping, reason }) => jobName === name && (stopping?.replacedBy || reason === "Replaced"),
    );
  const ended = { conditions: [{ type: "Failed", status: "True", lastTransitionTime: "2027-06-01T12:00:00Z" }] };
  const seenJobs = (all: Json[]) => all.map((job) => (isReplaced(job.metadata.name) ? { ...job, status: ended } : job));
  return {
    jobs: seenJobs(jobs),
    pods: [],
    lockOf: (id) => ({ ...lockOf(id), jobs: seenJobs(lockOf(id).jobs), pods: [] }),
  };
});

const ignoresExceptions = specified(() => ({ except: undefined }));

/** Catches up what was skipped, as soon as the exceptions change. */
const rewritesThePast = writing("writeStatus", ({ status }, { scheduledJob }) => {
  const [before, after] = [scheduledJob.status, status].map((one) =>
    JSON.stringify(one?.ledger.eras?.at(-1).agenda?.days),
  );
  const { scheduledTime } = status.runs?.find(({ reason }) => reason === "Excepted") ?? {};
  const revived = { scheduledTime, trigger: "CatchUp", jobName: "revived" };
  return scheduledTime && before !== after && { status: { ...status, active: [...(status.active ?? []), revived] } };
});

const movesTheWrongWay = specified(({ whenExcepted }) => whenExcepted === "PreviousDay" && { whenExcepted: "NextDay" });

/** Once a run has been moved, it forgets that, and why. */
const forgetsItsMoves = seeing(({ scheduledJob: { spec, status, ...rest } }) => {
  if (!status?.runs?.some(({ movedFrom }) => movedFrom)) return {};
  const ledger = { ...status.ledger, moves: undefined };
  return { scheduledJob: { ...rest, spec: { ...spec, except: undefined }, status: { ...status, ledger } } };
});

const seesNoCalendar = seeing(() => ({ findCalendar: () => undefined }));

/** A pattern saves time, by passing over the histories that lack the steps which the fault is about. */
type Fault = [description: string, broken: Decide, violation: string, about?: RegExp];

function findEach(themes: ThemeName[], faults: Fault[]): void {
  test.for(faults)("a decision that %s is caught", { timeout: 180_000 }, async ([, broken, kind, about]) => {
    let isCaught = false;
    for await (const { history, violations } of search(1, { runs: 1000, about, themes, decide: broken })) {
      isCaught =
        violations.some((violation) => violation.kind === kind) && (await replay(history)).violations.length === 0;
      if (isCaught) break;
    }
    expect(isCaught).toBe(true);
  });
}

findEach(
  [],
  [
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
  ],
);

findEach(
  ["chains"],
  [
    ["starts a step when its parent starts", takesAStartForSuccess, "chain: a step ran before its parents"],
    ["ignores runIf", specified(() => ({ runIf: "Finished" })), "chain: a step ran against its runIf"],
    [
      "rules out a step that should run",
      specified(() => ({ runIf: "Failed" })),
      "1: Skipped (Upstream) without a cause",
    ],
    ["leaves no record below a skip", overlookingOwed(({ verdict }) => verdict === "Skipped"), "1: no verdict"],
    [
      "carries no trigger down",
      overlookingOwed(({ trigger }) => trigger === "Manual"),
      "chain: a request did not reach a step",
      /"after".*"trigger","a"/,
    ],
    ["fires a step twice", firesTwice, "2: started twice"],
    ["records a request twice", recordsARequestTwice, "chain: two verdicts for one request", /"trigger","a"/],
    [
      "reruns steps that succeeded",
      forgetsItsSuccesses,
      "chain: a rerun repeated a step that had succeeded",
      /"rerun","a"/,
    ],
    ["blames a sound chain", blaming("ChainBroken", "Upstream"), "1: Skipped (ChainBroken) without a cause"],
    ["ignores --only", ignoresOnly, "chain: a verdict for what was not to carry on", /"only"/],
    ["dawdles between steps", dawdles, "chain: a step waited for parents that had ended"],
  ],
);

findEach(
  ["pools"],
  [
    ["adds a slot to each pool", addsASlot, "pool: more runs than its size"],
    [
      "blames a pool that has room",
      blaming("PoolFull", "SchedulingDisabled"),
      "1: Skipped (PoolFull) without a cause",
      /"disable"/,
    ],
    ["leaks a pool's slots", leaksSlots, "pool: a run waited beside a free slot"],
    [
      "serves the last in line first",
      servesTheLastFirst,
      "pool: a run was overtaken",
      /("size":1.*){3}"wait",2\],\["trigger"/,
    ],
  ],
);

findEach(
  ["replacing"],
  [
    [
      "never replaces",
      specified(() => ({ whenLocked: "Skip" })),
      "replace: an occurrence was skipped instead",
      /Replace/,
    ],
    [
      "replaces unasked",
      specified(() => ({ whenLocked: "Replace" })),
      "replace: a run was replaced without a cause",
      /150/,
    ],
    [
      "does not wait for what it replaces",
      overlooksWhatItReplaces,
      "3: a gated run overlapped another",
      /"hang".*Replace/,
    ],
  ],
);

findEach(
  ["calendars"],
  [
    ["ignores exceptions", ignoresExceptions, "calendar: a run for an excepted time", /"except"/],
    [
      "rewrites the past",
      rewritesThePast,
      "calendar: an edit started a run for a past time",
      /"calendar":"holidays"}\],"whenExcepted":"Skip".*"calendar",/,
    ],
    ["moves the wrong way", movesTheWrongWay, "calendar: a wrong move", /\* [2-4,]+"[^\]]*"except".*PreviousDay/],
    [
      "forgets its moves",
      forgetsItsMoves,
      "calendar: a moved occurrence ran again",
      /\* [2-4,]+".*PreviousDay.*toNext/,
    ],
    [
      "blames an allowed day",
      blaming("Excepted", "LockHeld"),
      "1: Skipped (Excepted) without a cause",
      /"succeed",150/,
    ],
    ["sees no Calendar", seesNoCalendar, "1: Missed (CalendarMissing) without a cause", /"calendar":/],
  ],
);
