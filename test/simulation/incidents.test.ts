// Stops, reruns, silences, pauses that end, and the alerts that no verdict brings. A history begins at 12:00:40.
import { describe, expect, test } from "vitest";
import { play, type Scenario } from "./scenario.js";
import type { Step } from "./steps.js";
import { READERS } from "./world/user.js";

const at = (time: string) => `2027-06-01T${time}:00Z`;
const alerts = (simulation: Scenario) =>
  simulation.mailTo(READERS.failures).map(({ notice, run }) => notice ?? run.verdict);
/** One run of the job "a", from 12:00:41. */
const triggered = (spec: object, ...fate: ["succeed" | "fail" | "hang", number?]): Step[] => [
  ["create", "a", { schedule: "manual", ...spec }],
  ["pods", "a", ...fate],
  ["trigger", "a"],
];

describe("a stop", () => {
  test.for([0, "plain"] as const)("by %s ends a run that hangs, and keeps its pod", async (choice) => {
    const simulation = await play(
      ...triggered({ retries: 2 }, "hang"),
      ["wait", 10],
      ["stop", "a", choice],
      ["wait", 90],
    );
    expect(simulation.status("a").runs).toMatchObject([{ verdict: "Failed", reason: "Stopped" }]);
    expect(simulation.list("pods")).toMatchObject([{ status: { phase: "Failed" } }]);
    expect(simulation.journal.all("mail")).toEqual([]);
    expect(await simulation.finish()).toEqual([]);
  });

  test.for([
    ["between two attempts", 8, 1],
    ["in the second attempt", 18, 2],
  ] as const)("%s allows no further one", async ([, seconds, attempts]) => {
    const simulation = await play(...triggered({ retries: 3 }, "fail"), ["wait", seconds], ["stop", "a"], ["wait", 90]);
    expect(simulation.runs("a", "Failed")).toMatchObject([{ reason: "Stopped" }]);
    expect(simulation.list("pods")).toHaveLength(attempts);
    expect(await simulation.finish()).toEqual([]);
  });

  test("ends a pod that starts after all, while the Job controller is away", async () => {
    const simulation = await play(
      ...triggered({}, "succeed", 60),
      ["until", "create pods"],
      ["stall", "job-controller", 100],
      ["stop", "a"],
      ["wait", 110],
    );
    expect(simulation.status("a").runs).toMatchObject([{ reason: "Stopped" }]);
    expect(simulation.list("pods")).toHaveLength(1);
    expect(await simulation.finish()).toEqual([]);
  });

  test("ends a run that someone else has suspended", async () => {
    const simulation = await play(
      ...triggered({}, "succeed", 100),
      ["wait", 5],
      ["suspendJob", "a"],
      ["stop", "a"],
      ["wait", 20],
    );
    expect(simulation.status("a").runs).toMatchObject([{ reason: "Stopped" }]);
    expect(await simulation.finish()).toEqual([]);
  });

  test("of a waiting run gives way to the real verdict, if someone else starts its Job", async () => {
    const simulation = await play(
      ...triggered({}, "succeed", 20),
      ["wait", 2],
      ["trigger", "a"],
      ["wait", 2],
      ["refuse", "delete jobs", "policy", 10],
      ["stop", "a", 1],
      ["wait", 2],
      ["unsuspendJob", "a"],
      ["wait", 40],
    );
    expect(simulation.status("a").runs).toMatchObject([{ verdict: "Succeeded" }, { verdict: "Succeeded" }]);
    expect(await simulation.finish()).toEqual([]);
  });

  test("that outlasts its run in an outage spares the next run", async () => {
    const simulation = await play(
      ["create", "a"],
      ["pods", "a", "succeed", 40],
      ["toMinute", 5],
      ["crash", 70],
      ["stop", "a"],
      ["wait", 110],
    );
    expect(simulation.runs("a", "Succeeded")).toHaveLength(2);
    expect(simulation.events("StopRefused")).toHaveLength(1);
    expect(await simulation.finish()).toEqual([]);
  });
});

test.for([0, "plain"] as const)("a rerun by %s waits for the lock, and has its occurrence's time", async (choice) => {
  const simulation = await play(
    ["create", "a"],
    ["pods", "a", "fail"],
    ["toMinute", 10],
    ["pods", "a", "succeed", 20],
    ["toMinute", 5],
    ["rerun", "a", choice],
    ["requests", 1],
    ["crash", 2],
    ["wait", 45],
  );
  expect(simulation.starts).toEqual([at("12:01"), at("12:02"), at("12:01")]);
  expect(await simulation.finish()).toEqual([]);
});

describe("a silence", () => {
  const failing: Step[] = [
    ["create", "a"],
    ["pods", "a", "fail"],
  ];

  test.for<[string, Step[]]>([
    ["comes", [["wait", 170]]],
    [
      "comes in an outage",
      [
        ["wait", 155],
        ["crash", 10],
        ["wait", 15],
      ],
    ],
    [
      "is brought forward",
      [
        ["wait", 100],
        ["clearSilence", "a"],
        ["wait", 10],
      ],
    ],
  ])("holds the alerts, and one says that the job still fails when its end %s", async ([, steps]) => {
    const simulation = await play(...failing, ["silence", "a", { seconds: 160 }], ...steps);
    expect(alerts(simulation)).toEqual(["StillFailing"]);
    expect(await simulation.finish()).toEqual([]);
  });

  test("ends without a word if the job has recovered", async () => {
    const simulation = await play(
      ...failing,
      ["silence", "a", { seconds: 160 }],
      ["toMinute", 10],
      ["pods", "a", "succeed"],
      ["wait", 150],
    );
    expect(alerts(simulation)).toEqual([]);
    expect(await simulation.finish()).toEqual([]);
  });

  test("with a malformed end drops no alert, and a condition says why", async () => {
    const simulation = await play(...failing, ["silence", "a", { text: "2h" }], ["toMinute", 10]);
    expect(alerts(simulation)).toEqual(["Failed"]);
    expect(simulation.condition("a", "AnnotationsValid").message).toContain('"2h" is no time');
    expect(await simulation.finish()).toEqual([]);
  });
});

describe("a pause until 12:03", () => {
  const paused = (spec = {}): Step[] => [
    ["create", "a", spec],
    ["wait", 1],
    ["disableUntil", { minute: 3 }],
  ];

  test.for(["cluster", "namespace", "job"] as const)("of the %s lets that very occurrence run", async (level) => {
    const simulation = await play(["create", "a"], ["disableUntil", { minute: 3 }, level, "a"], ["wait", 150]);
    expect(simulation.starts).toEqual([at("12:03")]);
    expect(simulation.runs("a", "Skipped")).toMatchObject([{ count: 2, scheduledTime: at("12:02") }]);
    expect(await simulation.finish()).toEqual([]);
  });

  test("lets it run for a pinned job too", async () => {
    const simulation = await play(...paused({ schedule: "*/2 * * * *\n*/3 12 * * *" }), ["wait", 150]);
    expect(simulation.starts).toEqual([at("12:03")]);
    expect(await simulation.finish()).toEqual([]);
  });

  test.for([
    ["None", ["12:05"], 2],
    ["All", ["12:01", "12:02", "12:03", "12:04", "12:05"], undefined],
  ] as const)(
    "that ends in an outage skips nothing after its end, with catchUp %s",
    async ([catchUp, starts, missed]) => {
      const simulation = await play(...paused({ catchUp }), ["wait", 5], ["crash", 260], ["wait", 305]);
      expect(simulation.starts).toEqual(starts.map(at));
      expect(simulation.runs("a", "Missed")[0]?.count).toBe(missed);
      expect(await simulation.finish()).toEqual([]);
    },
  );

  test.for<[string, number, Step]>([
    ["is extended", 100, ["disableUntil", { minute: 3 }]],
    ["is extended just as it ends", 138.999, ["disableUntil", { minute: 3 }]],
    ["is followed at once by another", 139, ["disableUntil", { minute: 2 }, "namespace"]],
    ["overlaps a plain one", 100, ["disable"]],
    ["is given a malformed end", 100, ["disableUntil", { text: "tomorrow" }]],
  ])("that %s holds on, and alerts nobody", async ([, seconds, step]) => {
    const simulation = await play(...paused(), ["wait", seconds], step, ["wait", 240 - seconds]);
    expect(simulation.starts).toEqual([]);
    expect(await simulation.finish()).toEqual([]);
    expect(alerts(simulation)).toEqual([]);
  });
});

test("a pinned job starts an occurrence of an outage that is still within its deadline", async () => {
  const simulation = await play(
    ["create", "a", { schedule: "*/2 * * * *\n*/3 12 * * *" }],
    ["toMinute", -5],
    ["wait", 60],
    ["crash", 75],
    ["wait", 90],
  );
  expect(simulation.starts).toEqual([at("12:02"), at("12:03")]);
  expect(await simulation.finish()).toEqual([]);
});

describe("Slow", () => {
  const spec = { alerts: { slowAfterSeconds: 15 } };

  test("comes once, across a restart", async () => {
    const simulation = await play(...triggered(spec, "succeed", 100), ["wait", 20], ["crash", 2], ["wait", 90]);
    expect(alerts(simulation)).toEqual(["Slow"]);
    expect(await simulation.finish()).toEqual([]);
  });

  test.for<[string, "succeed" | "fail", Step[]]>([
    [
      "the watches lag",
      "succeed",
      [
        ["lag", "jobs", 30],
        ["lag", "pods", 30],
      ],
    ],
    ["the Job controller is away", "fail", [["stall", "job-controller", 30]]],
  ])("does not come for a run that has ended while %s", async ([, end, steps]) => {
    const simulation = await play(...triggered(spec, end), ["wait", 2], ...steps, ["wait", 40]);
    expect(alerts(simulation)).not.toContain("Slow");
    expect(await simulation.finish()).toEqual([]);
  });
});

describe("NoSuccess", () => {
  test("comes once for a forgotten pause, and again only after a success", async () => {
    const simulation = await play(
      ["create", "a", { alerts: { noSuccessForSeconds: 100 } }],
      ["disable"],
      ["wait", 400],
      ["trigger", "a"],
      ["wait", 400],
    );
    expect(alerts(simulation)).toEqual(["NoSuccess", "NoSuccess"]);
    expect(await simulation.finish()).toEqual([]);
  });

  test("counts from the success that ended last, in whatever order they are recorded", async () => {
    const simulation = await play(
      ["create", "a", { lock: false, alerts: { noSuccessForSeconds: 100 } }],
      ["pods", "a", "succeed", 170],
      ["toMinute", 5],
      ["pods", "a", "succeed"],
      ["crash", 175],
      ["wait", 65],
      ["pods", "a", "hang"],
      ["wait", 120],
    );
    expect(alerts(simulation)).toEqual([]);
    expect(await simulation.finish()).toEqual([]);
  });
});

test.for<[string, Step[]]>([
  ["is up", []],
  ["restarts", [["crash", 1]]],
])("a Job that is not kept still explains the tick that it blocked, if the operator %s", async ([, steps]) => {
  const simulation = await play(
    ["create", "a", { keep: { successes: 0 } }],
    ["pods", "a", "succeed", 61],
    ["wait", 82],
    ...steps,
    ["wait", 20],
  );
  expect(simulation.status("a").runs).toMatchObject([{ reason: "LockHeld" }, { verdict: "Succeeded" }]);
  expect(simulation.list("jobs")).toEqual([]);
  expect(await simulation.finish()).toEqual([]);
});

test("a timed pause, a silence and the new alerts cost no request while nothing happens", async () => {
  const [hour, day] = [3600, 86_400];
  const alerts = {
    noSuccessForSeconds: 40 * day,
    slowAfterSeconds: hour,
    slowFactor: 3,
    runbook: "https://example.com",
  };
  const simulation = await play(
    ["create", "paused", { alerts }],
    ["create", "silenced", { alerts, schedule: "manual" }],
    ["create", "both", { alerts, catchUp: "Latest", keep: { verdicts: 100 } }],
    ["create", "idle", { alerts, schedule: "manual" }],
    ["toMinute", 20],
    ...["paused", "both"].map((job): Step => ["disableUntil", { seconds: 30 * day }, "job", job]),
    ...["silenced", "both"].map((job): Step => ["silence", job, { seconds: 30 * day }]),
    ["wait", 60],
  );
  const requests = simulation.journal.all("request");
  const before = requests.length;
  await simulation.play(["wait", 30 * day - 61]);
  expect(requests.slice(before)).toEqual([]);

  await simulation.play(["wait", 2]);
  expect(simulation.status("paused").state).toBe("Active");
  expect(simulation.status("silenced").silenced).toBeUndefined();
});

test("NoSuccess waits for the verdict of a run that succeeded in an outage and lost its pod", async () => {
  const simulation = await play(
    ["create", "a", { alerts: { noSuccessForSeconds: 62 } }],
    ["toMinute", 55],
    ["crash", 75],
    ["wait", 72],
    ["deletePod", "a"],
    ["wait", 20],
  );
  expect(simulation.events("NoSuccess")).toEqual([]);
  expect(await simulation.finish()).toEqual([]);
});

test("a run whose pod was deleted is not called slow while the watches lag", async () => {
  const simulation = await play(
    ["create", "a", { schedule: "manual", alerts: { slowAfterSeconds: 40 } }],
    ["pods", "a", "succeed", 59],
    ["wait", 1],
    ["trigger", "a"],
    ["wait", 20],
    ["lag", "pods", 70],
    ["lag", "jobs", 70],
    ["deletePod", "a"],
    ["wait", 80],
  );
  expect(simulation.events("Slow")).toEqual([]);
  expect(await simulation.finish()).toEqual([]);
});
