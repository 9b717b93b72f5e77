import { describe, expect } from "vitest";
import { DAY, formatTime, MINUTE } from "../../core/time.js";
import { api, at, comingTick, paths } from "../support/api.js";
import { test } from "../support/fixture.js";
import { busybox, condition } from "../support/tenant.js";

const dayOf = (time: number) => formatTime(time).slice(0, 10);

const postCalendar = (namespace: string, name: string, days: object[]) =>
  api.create(paths.calendars(namespace), {
    apiVersion: "cronward.dev/v1",
    kind: "Calendar",
    metadata: { name },
    spec: { days },
  });

describe.concurrent("a Calendar", () => {
  test("skips a holiday, moves a run, and harms only the jobs that name it while it is missing", async ({ tenant }) => {
    const tick = comingTick(25);
    const [work, tomorrow] = [busybox("true"), new Date(tick + DAY)];
    const farOff = { date: "2099-12-25" };
    await postCalendar(tenant.namespace, "closed", [{ date: dayOf(tick), name: "Stocktaking" }, farOff]);
    // This one is in the release's namespace, where every job can find it.
    await postCalendar("cronward", tenant.namespace, [{ date: dayOf(tick + DAY) }, farOff]);
    await Promise.all([
      tenant.create("skipped", { schedule: at(tick), except: [{ calendar: "closed" }], ...work }),
      tenant.create("lost", { schedule: at(tick), except: [{ calendar: "misspelt" }], ...work }),
      tenant.create("moved", {
        schedule: `${tomorrow.getUTCMinutes()} ${tomorrow.getUTCHours()} ${tomorrow.getUTCDate()} * *`,
        except: [{ calendar: tenant.namespace }],
        whenExcepted: "PreviousDay",
        notAfter: formatTime(tick + DAY + MINUTE),
        ...work,
      }),
    ]);
    expect(condition(await tenant.get("lost"))).toMatchObject({ status: "False", reason: "CalendarMissing" });

    expect(await tenant.runs("moved")).toMatchObject([
      { verdict: "Succeeded", scheduledTime: formatTime(tick), movedFrom: formatTime(tick + DAY) },
    ]);
    expect(await tenant.runs("skipped")).toMatchObject([
      { verdict: "Skipped", reason: "Excepted", message: expect.stringContaining("Stocktaking") },
    ]);
    expect(await tenant.runs("lost")).toMatchObject([{ verdict: "Missed", reason: "CalendarMissing" }]);

    // Neither the occurrence that is past nor the one that was moved comes back.
    await postCalendar(tenant.namespace, "misspelt", [farOff]);
    await api.patch(paths.calendars("cronward", tenant.namespace), { spec: { days: [farOff] } });
    await tenant.when("lost", (job) => condition(job).status === "True");
    await tenant.staysAt("lost", 0);
    expect((await tenant.get("moved")).status.nextRunTime).toBeUndefined();
    expect(await tenant.jobs("skipped")).toEqual([]);
  });

  test("with a mistake is refused by the API server, which names the field", async ({ tenant }) => {
    const refusalOf = (days: object[]) => postCalendar(tenant.namespace, "bad", days).catch(({ message }) => message);
    expect(await refusalOf([{ date: "2027-02-30" }])).toMatch(/spec\.days\[0\]\.date.*2027-02-30/);
    expect(await refusalOf([{ date: "2027-03-02", to: "2027-03-01" }])).toMatch(/spec\.days\[0\].*reversed/);
    expect(await refusalOf(Array(2001).fill({ date: "2027-03-01" }))).toMatch(/spec\.days.*at most 2000/);
  });
});

test.concurrent("a job declines a run by its exit code, and is not tried again", async ({ tenant }) => {
  await tenant.create("picky", { schedule: "manual", ...busybox("exit 75"), skipExitCodes: [75], retries: 2 });
  await tenant.trigger("picky");
  expect(await tenant.runs("picky")).toMatchObject([{ verdict: "Skipped", reason: "Declined", exitCode: 75 }]);
  expect(await tenant.pods("picky")).toHaveLength(1);
});
