// What the archive gets through outages, quotas and changes of mind, and that its oracle can fail.
import { describe, expect, test } from "vitest";
import { seeing, storing } from "./distortions.js";
import type { Json } from "./journal.js";
import type { Decide } from "./operator/process.js";
import { play, type Scenario } from "./scenario.js";
import { replay } from "./search/search.js";
import type { Step } from "./steps.js";

const timeAt = (time: string) => `2027-06-01T${time}:00Z`;
/** Until the run of that minute has its verdict. */
const past = (time: string): Step => ["to", `2027-06-01T${time}:30Z`];

/** Each as "12:01 Succeeded Stored" or "12:02-12:04 Skipped x3", by time. */
function archived({ journal }: Scenario): string[] {
  return journal.archive.verdicts
    .map(({ run: { firstScheduledTime, scheduledTime, verdict, count }, log }) => {
      const times = [firstScheduledTime, scheduledTime].filter(Boolean).map((time) => time.slice(11, 16));
      return [times.join("-"), verdict, count && `x${count}`, log?.state].filter(Boolean).join(" ");
    })
    .sort();
}

const gapsIn = ({ journal }: Scenario) => journal.archive.gaps;
const jobsIn = (simulation: Scenario) => simulation.list("jobs").length;

describe("an outage", () => {
  test("past the buffer leaves an exact gap, which may grow while it is being written", async () => {
    // A run that never ends makes a skip each minute, which is the cheapest verdict.
    const simulation = await play(
      ["archive"],
      ["archiveFault", "down"],
      ["create", "a"],
      ["pods", "a", "succeed", 1e5],
      past("13:41"),
    );
    expect(simulation.events("ArchiveOverflow")).toEqual([]);
    await simulation.play(past("13:44"), ["signIn", "alice"], ["silence", "a", { minute: 5 }], ["wait", 1]);
    expect(simulation.events("ArchiveOverflow")).toHaveLength(1);
    expect(simulation.status("a").archive.error).toBe("The archive refuses connections.");

    await simulation.play(["mend"], ["archiveFault", "lostAnswers"], ["wait", 15]);
    const gap = { cause: "Overflow", from: timeAt("13:42"), actions: 0 };
    expect(gapsIn(simulation)).toMatchObject([{ ...gap, to: timeAt("13:44"), verdicts: 3 }]);

    // The next verdict comes between a commit and its answer.
    await simulation.play(["mend"], ["archiveFault", "slow"], ["untilArchived"], ["stop", "a"], ["wait", 1.9]);
    const countIn = (entries: Json[]) => entries.find(({ gap }) => gap).gap.verdicts;
    expect(countIn(simulation.journal.all("archiveWrite").at(-1).entries)).toBe(3);
    expect(countIn(simulation.status("a").archive.owed)).toBe(4);

    expect(await simulation.finish()).toEqual([]);
    expect(gapsIn(simulation)).toMatchObject([{ ...gap, from: timeAt("12:01"), to: timeAt("13:44"), verdicts: 4 }]);
    expect(archived(simulation)).toHaveLength(100);
    expect(simulation.journal.archive.actions[0]).toMatchObject({ action: "Silence", by: "alice (unverified)" });
  });

  test("keeps each Job until its log is stored", async () => {
    const simulation = await play(["archive"], ["archiveFault", "hanging"], ["create", "a"], past("12:05"));
    expect(jobsIn(simulation)).toBe(5);
    await simulation.play(["mend"], past("12:06"));
    expect(jobsIn(simulation)).toBe(3);
    expect(archived(simulation)).toEqual([1, 2, 3, 4, 5, 6].map((minute) => `12:0${minute} Succeeded Stored`));
    expect(await simulation.finish()).toEqual([]);
  });

  test("keeps no Job and stores no log once keep.archiveLog is false", async () => {
    const simulation = await play(
      ["archive"],
      ["archiveFault", "down"],
      ["create", "a", { keep: { successes: 1 } }],
      past("12:03"),
      ["edit", "a", { keep: { archiveLog: false } }],
      past("12:04"),
    );
    expect(jobsIn(simulation)).toBe(1);
    expect(await simulation.finish()).toEqual([]);
    expect(archived(simulation)).toEqual([1, 2, 3, 4].map((minute) => `12:0${minute} Succeeded Withheld`));
  });

  test("no longer shows once it is over, though a node still gives no log", async () => {
    const simulation = await play(
      ["archive"],
      ["archiveFault", "podLogs"],
      ["archiveFault", "down", 60],
      ["create", "a"],
      past("12:01"),
      ["edit", "a", { schedule: "manual" }],
    );
    expect(simulation.status("a").archive.error).toBeDefined();
    await simulation.play(past("12:02"));
    expect(simulation.status("a").archive.error).toBeUndefined();
    expect(archived(simulation)).toEqual(["12:01 Succeeded Owed"]);
    await simulation.play(past("12:13"));
    expect(archived(simulation)).toEqual(["12:01 Succeeded Lost"]);
    expect(await simulation.finish()).toEqual([]);
  });

  test("of a full disk stops showing while a node gives no log to try it with, and then shows again", async () => {
    const simulation = await play(["archive"], ["archiveFault", "fullDisk"], ["create", "a"], past("12:01"));
    const error = () => simulation.status("a").archive.error;
    expect(error()).toBe("The archive's disk is full.");
    await simulation.play(["edit", "a", { schedule: "manual" }], ["archiveFault", "podLogs", 45], ["wait", 40]);
    expect(error()).toBeUndefined();
    await simulation.play(past("12:03"));
    expect(error()).toBe("The archive's disk is full.");
    expect(await simulation.finish()).toEqual([]);
  });

  test("does not give a run the log of a later Job with its name", async () => {
    const simulation = await play(
      ["archive"],
      ["archiveFault", "down"],
      ["mayObserve"],
      ["cronJob", "a", { schedule: "1 12 * * *" }],
      ["observe", "a"],
      // The edit costs the controller its note of the first Job, so it makes another.
      ["splitSync", "a", 0, 20],
      ["toMinute", 10],
      ["deleteJob", "a"],
      ["cronJob", "a", { backoffLimit: 1 }],
      past("12:02"),
    );
    expect(await simulation.finish()).toEqual([]);
    expect(archived(simulation)).toEqual(["12:01 Succeeded Lost", "12:01 Succeeded Stored"]);
  });

  test("loses no verdict of a job that is deleted and made again", async () => {
    const simulation = await play(
      ["archive"],
      ["archiveFault", "down"],
      ["create", "a"],
      past("12:02"),
      ["deleteScheduledJob", "a"],
      ["create", "a"],
      past("12:03"),
      ["mend"],
      ["wait", 20],
    );
    expect(archived(simulation)).toEqual(["12:01 Succeeded Lost", "12:02 Succeeded Lost", "12:03 Succeeded Stored"]);
  });
});

describe("a quota on Jobs refuses no run during an outage", () => {
  const OUTAGE: Step[] = [["archive"], ["archiveFault", "down"], ["create", "a", { keep: { successes: 1 } }]];

  test("of the job that keeps them", async () => {
    const simulation = await play(["quota", 4], ...OUTAGE, past("12:07"));
    expect(simulation.starts).toHaveLength(7);
    expect(simulation.journal.all("hindrance")).toEqual([]);
    expect(await simulation.finish()).toEqual([]);
    expect(archived(simulation)[0]).toBe("12:01 Succeeded Lost");
    expect(archived(simulation).slice(-2)).toEqual(["12:06 Succeeded Stored", "12:07 Succeeded Stored"]);
  });

  test("of another job, while the one that keeps them is idle", async () => {
    const simulation = await play(
      ["quota", 9],
      ...OUTAGE,
      past("12:05"),
      ["edit", "a", { schedule: "manual" }],
      ["create", "b", { keep: { successes: 6, archiveLog: false } }],
      ["wait", 20],
    );
    expect(jobsIn(simulation)).toBe(5);
    await simulation.play(past("12:12"));
    expect(simulation.startsOf("b")).toHaveLength(7);
    expect(simulation.journal.all("hindrance")).toEqual([]);
    expect(await simulation.finish()).toEqual([]);
  });
});

test("a full history goes in with a gap for what it forgot, and only once", async () => {
  const simulation = await play(
    ["create", "a", { retries: 0, keep: { verdicts: 3, successes: 1 } }],
    ["pods", "a", "fail"],
    past("12:01"),
    ["pods", "a", "succeed"],
    past("12:04"),
    ["pods", "a", "succeed", 1e5],
    past("12:07"),
    ["archive"],
    past("12:08"),
  );
  const earlier = ["12:01 Failed Stored", "12:03 Succeeded Lost", "12:04 Succeeded Stored"];
  expect(archived(simulation).slice(0, 3)).toEqual(earlier);
  const gap = { cause: "BeforeArchive", from: "2027-06-01T12:00:40Z", to: timeAt("12:03") };
  expect(gapsIn(simulation)).toMatchObject([gap]);

  await simulation.play(["archive", false], past("12:09"), ["archive"], ["wait", 10]);
  expect(archived(simulation)).toEqual([...earlier, "12:06-12:09 Skipped x4"]);
  expect(await simulation.finish()).toEqual([]);
});

test.for<[string, Step[]]>([
  ["has", []],
  ["is owed", [["archiveFault", "down"]]],
  ["has, with its answers lost", [["archiveFault", "lostAnswers"]]],
])("a run that starts after all takes back a verdict that the archive %s", async ([, trouble]) => {
  const simulation = await play(
    ["archive"],
    ...trouble,
    ["mayObserve"],
    ["cronJob", "a", { suspend: true }],
    ["observe", "a"],
    past("12:05"),
    ["cronJob", "a", { schedule: "1 12 * * *" }],
    past("12:06"),
    ["cronJob", "a", { suspend: false }],
    past("12:07"),
  );
  expect(await simulation.finish()).toEqual([]);
  expect(simulation.journal.archive.retractions).toHaveLength(1);
  expect(archived(simulation)).toEqual(["12:01 Succeeded Stored", "12:02-12:04 Skipped x3", "12:05 Skipped"]);
});

describe("the oracle", () => {
  const EVENTFUL: Step[] = [
    ["archive"],
    ["signIn", "alice"],
    ["create", "a", { keep: { successes: 0 } }],
    ["archiveFault", "down"],
    past("12:01"),
    ["trigger", "a"],
    past("12:03"),
  ];

  const withoutAuthor = (entry: Json) =>
    entry.action ? { ...entry, action: { ...entry.action, by: undefined } } : entry;
  const owing = (distort: (owed: Json[]) => Json[]) =>
    storing(({ archive }) => ({ archive: { ...archive, owed: archive?.owed && distort(archive.owed) } }));

  test.for<[string, Decide, string]>([
    ["owes only the last entry", owing((owed) => owed.slice(-1)), "verdicts are missing"],
    ["forgets who asked", owing((owed) => owed.map(withoutAuthor)), "too many actions"],
    ["keeps no Job", seeing(() => ({ isQuotaTight: true })), "the operator removed its jobs before a log was stored"],
    [
      "hides a failure",
      seeing(({ archiveReceipts }) => ({ archiveReceipts: archiveReceipts && { settled: archiveReceipts.settled } })),
      "a failure does not show",
    ],
  ])("catches a decision that %s", async ([, decide, kind]) => {
    const { violations } = await replay(EVENTFUL, { decide });
    expect(violations.map((violation) => violation.kind)).toContain(`archive: ${kind}`);
  });

  test("lets the real decision through", async () => {
    expect((await replay(EVENTFUL)).violations).toEqual([]);
  });
});
