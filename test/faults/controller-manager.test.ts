import { expect } from "vitest";
import { pause, resume } from "../harness/cluster.js";
import { at, comingTick, sleepUntil } from "../support/api.js";
import { test } from "../support/fixture.js";
import { awaitMails } from "../support/mailpit.js";
import { busybox } from "../support/tenant.js";

const summary = (runs) =>
  runs.map(({ scheduledTime, verdict, reason, count = 1 }) => [Date.parse(scheduledTime), reason ?? verdict, count]);

test("with the controller manager paused past the deadline, ticks are missed or caught up", async ({
  tenant,
  onTestFinished,
}) => {
  const [first, address] = [comingTick(8), tenant.address("failures")];
  const second = first + 60_000;
  const spec = {
    schedule: at(first, second),
    ...busybox("true"),
    startingDeadlineSeconds: 30,
    emailOnFailure: [address],
  };
  await Promise.all(
    ["None", "Latest", "All"].map((catchUp) => tenant.create(catchUp.toLowerCase(), { ...spec, catchUp })),
  );
  await tenant.create("edited", spec);
  onTestFinished(() => resume("controller-manager"));
  await pause("controller-manager");

  await sleepUntil(first + 2000);
  await tenant.edit("edited", { schedule: "manual" });
  const mails = await awaitMails(address, 2);
  expect(mails.map(({ Subject }) => Subject.split(/\/| - /)[1])).toEqual(
    Array(2).fill("none: Missed (DeadlinePassed)"),
  );
  await resume("controller-manager");

  expect(summary(await tenant.runs("none"))).toEqual([[second, "DeadlinePassed", 2]]);
  expect(summary(await tenant.runs("latest", 2))).toEqual([
    [first, "Coalesced", 1],
    [second, "Succeeded", 1],
  ]);
  expect(summary(await tenant.runs("all", 2))).toEqual([
    [first, "Succeeded", 1],
    [second, "Succeeded", 1],
  ]);
  expect(summary(await tenant.runs("edited"))).toEqual([[first, "ScheduleChanged", 1]]);
  expect(await tenant.jobs("none")).toEqual([]);
});
