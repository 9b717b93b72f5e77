import { expect, test } from "vitest";
import { jobRoutes } from "../../../../dashboard/job/routes.js";
import { questionFor } from "../../../../dashboard/page/job/consequences.js";
import { diamond, failed, step, succeeded, TUESDAY } from "../../../support/chains.js";
import { incidentAt } from "../../../support/incident.js";
import { NOON, scheduledJob } from "../../../support/objects.js";
import { observedJob } from "../../../support/observed-job.js";
import { feedOf, jobIn, viewerWith } from "../serving/fixture.js";
import { archiveWith, archiving, pageOver } from "./fixture.js";

const detailOf = (job, others = [], settings = {}) => pageOver([job, ...others], settings)("job", job.metadata.name);
const commandsOf = async (job, settings = {}) =>
  (await detailOf(job, [], settings)).commands.map(({ command }) => command);
const verbsOf = async (job) => (await commandsOf(job)).map((line) => line.replace(/^cronward | \w+ -n shop/g, ""));

test("the page is told of default recipients, and offers the commands that fit", async () => {
  const { failed, hung, stopped } = incidentAt(NOON);
  expect((await detailOf(failed)).notified).toMatchObject({ failures: ["team@example.com"], source: "namespace" });
  expect(await Promise.all([failed, hung, stopped].map(verbsOf))).toEqual([
    ["rerun --wait", "trigger --wait", "toggle disable", "silence --clear"],
    ["stop", "trigger --wait", "toggle disable"],
    ["trigger --wait", "toggle enable"],
  ]);
});

test.for(["namespace", "cluster"])("a job that its %s has paused is offered no pause", async (level) => {
  const job = jobIn("shop", "report", {}, { disabled: { level, reason: "true" } });
  expect(await verbsOf(job)).toEqual(["trigger --wait"]);
});

test("each command says how to reach the cluster", async () => {
  const reach = { flags: ["--context", "my prod"], kubeconfigs: "/a b/config:/c" };
  const place = "-n shop --context 'my prod'";
  expect(await commandsOf(jobIn("shop", "report", { suspend: true }), reach)).toEqual([
    `KUBECONFIG='/a b/config:/c' cronward trigger report ${place} --wait`,
    `KUBECONFIG='/a b/config:/c' kubectl patch sj report ${place} --type merge -p '{"spec":{"suspend":false}}'`,
  ]);
});

test("a job is shown with its pool, its place in line, its exceptions and its bounds", async () => {
  const spec = {
    pool: { name: "tenants", size: 1 },
    except: [{ calendar: "holidays" }],
    notBefore: "2027-01-05T08:00+09:00",
    notAfter: "2028-03-31",
  };
  const waiting = (name: string, inLineSince: string) =>
    step(name, [], { active: [{ jobName: `${name}-1`, waiting: { reason: "Pool" }, inLineSince }] }, spec);
  const holder = step("a", [], { active: [{ jobName: "a-1", admitted: true }] }, spec);
  expect(await detailOf(waiting("b", "2"), [holder, waiting("c", "1"), step("d", [])])).toMatchObject({
    active: [{ state: "Waiting", position: 2 }],
    holders: { pool: [{ name: "a", jobName: "a-1" }] },
    pool: { size: 1, line: [{ name: "c" }, { name: "b" }] },
    related: ["a", "c"],
    terms: ["Except: The Calendar holidays", "When excepted: The run is skipped."],
    bounds: ["Not before: 2027-01-04T23:00:00Z", "Not after: 2028-03-31 (Europe/Berlin)"],
  });
});

test("an observed job has its CronJob's schedule, zone and concurrency, and shares no lock", async () => {
  const job = observedJob("work", { schedule: "30 2 * * *", timeZone: "Asia/Tokyo" });
  const namesake = scheduledJob({ lockName: "work" });
  expect(await detailOf(job, [namesake])).toMatchObject({
    isObserved: true,
    inWords: "At 02:30",
    timeZone: "Asia/Tokyo",
    cronJob: { concurrencyPolicy: "Forbid" },
    lock: undefined,
  });
  expect((await detailOf(namesake, [job])).lock.sharedWith).toEqual([]);
});

test("an observed job's page offers kubectl's commands, and none that cronward would refuse", async () => {
  const offered = (status) => commandsOf(observedJob("work", {}, status), { flags: ["--context", "prod"] });
  expect(await offered({ active: [{ jobName: "work-1" }], consecutiveFailures: 1, lastFailure: {} })).toEqual([
    "kubectl delete job work-1 -n shop --context prod",
    "kubectl create job work-$(date +%s) --from=cronjob/work -n shop --context prod",
    `kubectl patch cronjob work -n shop --context prod --type merge -p '{"spec":{"suspend":true}}'`,
    "cronward silence work -n shop --context prod --for 2h",
  ]);
  expect((await offered({ state: "Suspended" })).at(-1)).toContain('"suspend":false');
  expect(await offered({ observed: undefined })).toEqual([]);
});

test.for([
  [true, ["list shop", "patch shop"], "uid-report"],
  [true, ["list shop"], undefined],
  [false, ["list shop", "patch shop"], undefined],
])("with actions %s and the rights %j, the page may act on %s", async ([hasActions, rights, uid]) => {
  expect((await detailOf(scheduledJob(), [], { hasActions, viewer: viewerWith(...rights) })).uid).toBe(uid);
});

const ROUTES = ["job", "job/holders", "job/exceptions", "job/chain", "job/run", "job/runs", "job/days", "log"];

test.for(ROUTES)("/api/%s refuses a stranger alike, whether or not the job exists", async (route) => {
  const ask = pageOver([archiving(scheduledJob())], { viewer: viewerWith("list mail"), archive: archiveWith([]) });
  for (const name of ["report", "gone"]) {
    await expect(ask(route, name, { run: "report-1" })).rejects.toMatchObject({
      code: 403,
      message: "You may not list the ScheduledJobs of shop. Ask an administrator for that right.",
    });
  }
});

test("the question before a rerun names the steps below, and a success since", async () => {
  const rerun = succeeded(TUESDAY, { trigger: "Rerun", by: "ada" });
  const ask = async (runs) => {
    const [extract, ...below] = diamond(runs);
    const job = await detailOf(extract, below);
    return questionFor({ action: "rerun", run: job.runs.at(-1) }, job);
  };
  expect(await ask([failed()])).toMatchObject({
    title: expect.stringMatching(/^Rerun shop\/extract for /),
    warning: undefined,
    consequences: expect.arrayContaining([expect.stringContaining("for that time: invoice, ledger, report.")]),
  });
  expect((await ask([rerun, failed()])).warning).toContain("has succeeded in a rerun by ada");
  expect((await ask([failed(TUESDAY, { verdict: "Unknown" })])).warning).toContain("may have done its work");
});

test("of two runs that go on, the command to stop names the older", async () => {
  const active = ["a-1", "a-2"].map((jobName) => ({ jobName, admitted: true }));
  const { commands } = await detailOf(step("a", [], { active }), []);
  expect(commands[0].command).toMatch(/^cronward stop a .*--run a-1$/);
});

test("a lock's line is in the order in which the runs will start", async () => {
  const waiting = (name: string, trigger: string) =>
    step(name, [], { active: [{ jobName: `${name}-1`, trigger, waiting: { reason: "Lock" } }] }, { lockName: "stock" });
  const { lock } = await detailOf(waiting("b", "Schedule"), [waiting("c", "Manual"), waiting("a", "Schedule")]);
  expect(lock.line.map(({ name }) => name)).toEqual(["c", "a", "b"]);
});

test("while the cluster is lost, a job is known only as of the loss, and so does not turn overdue", async () => {
  const { source, feed } = feedOf([jobIn("shop", "orders")], { flags: [] });
  feed.watch.state = () => ({ isLoaded: true, trouble: { since: NOON } });
  const url = new URL("http://dashboard/?namespace=shop&name=orders");
  expect(await jobRoutes(source, feed)["/api/job"].GET({ url }, viewerWith("list *"))).toMatchObject({ asOf: NOON });
});
