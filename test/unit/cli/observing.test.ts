// The commands run in this process, against a scripted API server.
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { checksOf } from "../../../cli/cluster/checks.js";
import { Cluster } from "../../../cli/cluster/cluster.js";
import { checkCronJobs, checkToggle } from "../../../cli/cluster/job-checks.js";
import { observingCommand } from "../../../cli/cluster/unobserved.js";
import { readJobs } from "../../../cli/local/manifests.js";
import { checkNoneObserved } from "../../../cli/shipping/ownership.js";
import { parseSpec } from "../../../core/resource/parse.js";
import { waitsAmong } from "../../../core/waits.js";
import { Client } from "../../../kube/client.js";
import { folderWith } from "../../support/cli.js";
import { cronwardInProcess } from "../../support/in-process.js";
import { NOON, scheduledJob, stored } from "../../support/objects.js";
import { cronJobsInFile, hasPublicSamples, objectsIn, publicSamples } from "../../support/public-samples.js";
import { startScriptedCluster } from "../../support/scripted-cluster.js";

const BATCH = "/apis/batch/v1/namespaces/shop";
const PODS = "/api/v1/namespaces/shop/pods";
const SCHEDULED_JOBS = "/apis/cronward.dev/v1/namespaces/shop/scheduledjobs";
const POD = "backup-1-abcde";

const template = { spec: { restartPolicy: "OnFailure", containers: [{ name: "app", image: "tools" }] } };
const cronJob = (name: string, metadata = {}, spec = {}) => ({
  apiVersion: "batch/v1",
  kind: "CronJob",
  metadata: stored(name, NOON, metadata),
  spec: { schedule: "0 3 * * *", jobTemplate: { spec: { template } }, ...spec },
});
const observed = (name: string, spec = {}, status = {}) => ({
  metadata: stored(name),
  spec: parseSpec({ observe: true, ...spec }),
  status: {
    observedGeneration: 1,
    state: "Active",
    nextRunTime: "2027-06-02T01:00:00Z",
    observed: { schedule: "0 3 * * *", timeZone: "Europe/Berlin", concurrencyPolicy: "Forbid" },
    ...status,
  },
});
const ownedBy = (kind: string, name: string) => ({ ownerReferences: [{ kind, name, uid: `uid-${name}` }] });
const listOf = (...items) => ({ metadata: {}, items });
const fileWith = async (...objects) =>
  join(await folderWith({ "a.yaml": objects.map((object) => stringify(object)).join("---\n") }), "a.yaml");
const manifest = (name: string, spec: object) => ({
  apiVersion: "cronward.dev/v1",
  kind: "ScheduledJob",
  metadata: { name, namespace: "shop" },
  spec,
});

let cluster, requests;
beforeEach(async () => {
  cluster = await startScriptedCluster([], { "team=data": ["backup", "report"], "team=none": [] });
  vi.stubEnv("KUBECONFIG", cluster.env.KUBECONFIG);
  requests = vi.spyOn(Client.prototype, "open");
});
afterEach(() => {
  cluster.close();
  vi.restoreAllMocks();
});

const writes = () =>
  requests.mock.calls
    .filter(([method, path]) => method !== "GET" && !path.endsWith("reviews"))
    .map(([method, path]) => `${method} ${path}`);
const queriesTo = (path: string) => requests.mock.calls.filter((call) => call[1] === path).map((call) => call[2].query);

function serve(jobs, cronJobs = []) {
  cluster.jobs = jobs;
  cluster.others[`${BATCH}/cronjobs`] = listOf(...cronJobs);
  for (const one of cronJobs) cluster.others[`${BATCH}/cronjobs/${one.metadata.name}`] = one;
}

const ask = (...args: string[]) => cronwardInProcess(args);

describe("import --observe", () => {
  test("prints a minimal job whatever the CronJob holds, with its labels and no ownership mark", async () => {
    const labels = { team: "data", "app.kubernetes.io/instance": "shop", "kustomize.toolkit.fluxcd.io/name": "apps" };
    const annotations = { "argocd.argoproj.io/hook": "Sync", "meta.helm.sh/release-name": "shop" };
    serve([], [cronJob("backup", { labels, annotations }, { schedule: "@every 90m", jobTemplate: {} })]);
    const { stdout, stderr } = await ask("import", "--observe", "-l", "team=data");
    expect(objectsIn(stdout)).toEqual([
      {
        ...manifest("backup", { observe: true }),
        metadata: { name: "backup", namespace: "shop", labels: { team: "data" } },
      },
    ]);
    expect(stderr).toMatch(/Note: .*left out: app.kubernetes.io\/instance[^]*Warning: .*nobody is alerted/);
    expect(queriesTo(`${BATCH}/cronjobs`)).toMatchObject([{ labelSelector: "team=data" }]);
  });

  test("passes over what cronward manages, but not what another controller owns", async () => {
    const cronJobs = [
      cronJob("owned", ownedBy("ScheduledJob", "owned")),
      cronJob("orphan", {
        labels: { "app.kubernetes.io/managed-by": "cronward", "cronward.dev/scheduled-job": "orphan" },
      }),
      cronJob("report"),
      cronJob("backup", ownedBy("Database", "main")),
    ];
    serve([scheduledJob()], cronJobs);
    const { stdout, stderr } = await ask("import", "--observe", "--email-on-failure", "a@example.com");
    expect(objectsIn(stdout)).toEqual([manifest("backup", { observe: true, emailOnFailure: ["a@example.com"] })]);
    expect(stderr.trimEnd().split("\n")).toEqual(Array(3).fill(expect.stringContaining("passed over")));
  });

  const told = { email: ["log@example.com"], emailOnFailure: ["a@example.com"], alerts: { channels: ["pager"] } };
  test.for([
    [["--observe"], { observe: true, keep: { verdicts: 50 } }],
    [["--adopt", "backup"], { observe: false, schedule: "0 3 * * *", keep: { verdicts: 50, failures: 7 } }],
  ])("%j keeps what an observed job has", async ([flags, spec]) => {
    const job = observed("backup", { ...told, keep: { verdicts: 50 } });
    serve([job], [cronJob("backup", {}, { failedJobsHistoryLimit: 7 })]);
    const [printed] = objectsIn((await ask("import", ...flags, "--email-on-failure", "b@example.com")).stdout);
    expect(printed.spec).toMatchObject({ ...told, ...spec, emailOnFailure: ["a@example.com", "b@example.com"] });
  });

  test("--adopt of files keeps what an observed job among them has", async () => {
    const files = [await fileWith(cronJob("backup")), await fileWith(manifest("backup", { observe: true, ...told }))];
    const { stdout, stderr } = await ask("import", "--adopt", "-f", files[0], "-f", files[1]);
    expect(objectsIn(stdout)).toMatchObject([{ spec: { observe: false, ...told } }]);
    expect([stderr.includes("lose its recipients"), requests.mock.calls]).toEqual([false, []]);
  });

  test("--adopt does without the CRD", async () => {
    serve([], [cronJob("backup")]);
    cluster.others[SCHEDULED_JOBS] = 404;
    const [{ spec }] = objectsIn((await ask("import", "--adopt")).stdout);
    expect([spec.schedule, spec.observe]).toEqual(["0 3 * * *", undefined]);
  });

  test("--adopt does without the right to read ScheduledJobs, and says what may be lost", async () => {
    serve([], [cronJob("backup")]);
    // The scripted server forbids what it does not know.
    vi.spyOn(Cluster.prototype, "scheduledJobs").mockImplementation(function () {
      return this.client.list("/forbidden");
    });
    const { stdout, stderr } = await ask("import", "--adopt");
    expect(objectsIn(stdout)).toMatchObject([{ spec: { observe: false } }]);
    expect(stderr).toContain("may lose its recipients. You may not read ScheduledJobs");
  });

  test("an import without --adopt warns of an observed job", async () => {
    serve([observed("backup")], [cronJob("backup")]);
    expect((await ask("import")).stderr).toMatch(/Warning: .*an observed job has it.*--adopt/);
  });

  test.for([
    [["--observe", "--adopt"], "cannot be used with"],
    [["--observe", "--crontab=-"], "cannot be used with"],
    [["--observe", "--calendar=-"], "cannot be used with"],
    [["-l", "a=b", "-f", "-"], "cannot be used with"],
    [["-l", "a=b", "backup"], "give names or -l"],
    [["-l", "a=b"], 'No CronJob in the namespace shop matches "a=b"'],
  ])("refuses %j", async ([flags, message]) => {
    serve([]);
    expect(await ask("import", ...flags)).toMatchObject({ stdout: "", error: expect.stringContaining(message) });
  });

  test.skipIf(!hasPublicSamples)("takes every CronJob of the public samples", async () => {
    for (const [, file] of publicSamples("cronjobs")) {
      const { stdout, error } = await ask("import", "--observe", "-f", file);
      expect([file, error, objectsIn(stdout).map(({ metadata, spec }) => [metadata.name, spec])]).toEqual([
        file,
        undefined,
        // One has capitals in its name, which Kubernetes refuses.
        cronJobsInFile(file).map(({ metadata }) => [metadata.name.toLowerCase(), { observe: true }]),
      ]);
    }
  });
});

describe("seeing", () => {
  test("list shows an observed job with its CronJob's terms, and no lock", async () => {
    serve([observed("backup"), observed("gone", {}, { state: "NotReady", observed: undefined })]);
    const rows = (await ask("list", "-owide")).stdout
      .split("\n")
      .map((row) => row.split(/ {2,}/).slice(0, 7).join("|"));
    expect(rows.slice(0, 3)).toEqual([
      "NAME|SCHEDULE|ZONE|LOCK|LOCK NAME|CONCURRENCY|STATE",
      "backup|0 3 * * *|Europe/Berlin|-|-|Forbid|Observed",
      "gone|-|UTC|-|-|-|Observed, NotReady",
    ]);
    expect(JSON.parse((await ask("list", "-ojson")).stdout)).toMatchObject([
      { observed: { concurrencyPolicy: "Forbid" }, lock: false, state: "Active" },
      { observed: {} },
    ]);
  });

  test.for([
    ["0 3 * * *", "At 03:00 (0 3 * * *), in UTC"],
    ["@every 90m", "@every 90m, in UTC"],
    ["0 0 31 2 *", "Never (0 0 31 2 *), in UTC"],
    [undefined, "Not known"],
  ])("describe puts the schedule %s in words", async ([schedule, words]) => {
    serve([
      observed("backup", {}, { observed: schedule && { schedule, timeZone: "UTC", concurrencyPolicy: "Allow" } }),
    ]);
    const { stdout } = await ask("describe", "backup");
    expect(/Schedule: +(.*)\nObserves: +The CronJob backup/.exec(stdout)[1]).toBe(words);
    expect(stdout).not.toContain("Lock");
  });

  test("history says since when it knows the runs", async () => {
    serve([observed("backup")]);
    expect((await ask("history", "backup")).stderr).toContain("ended before 2027-06-01T14:00:00+02:00");
  });

  test("an observed job neither holds a lock nor collides on one", async () => {
    const active = [{ jobName: "report-1", waiting: { reason: "Lock", message: "" } }];
    const waiter = {
      ...scheduledJob({ lockName: "backup", schedule: "0 3 * * *", timeZone: "Europe/Berlin" }),
      status: { active },
    };
    serve([observed("backup", {}, { active: [{ jobName: "backup-1", admitted: true }] }), waiter]);
    expect(waitsAmong(cluster.jobs)(waiter)[0].heldBy).toBeUndefined();
    expect(await checksOf(new Cluster({}), {}).locks()).toMatchObject([{ level: "ok" }]);
  });
});

describe("CronJobs that nobody watches", () => {
  const cronJobs = [cronJob("backup"), cronJob("sync"), cronJob("report", ownedBy("ScheduledJob", "report"))];
  const settings = (data: object) => ({ metadata: stored("cronward"), data });

  test("list counts them, also where there is no job", async () => {
    serve([], cronJobs);
    expect((await ask("list")).stderr).toBe(
      "There are no jobs in the namespace shop.\nNobody watches 2 CronJobs in the namespace shop. " +
        "To get verdicts and alerts: cronward import --observe -n shop | kubectl apply -f -\n",
    );
  });

  test("list -l counts none whose job merely lacks the label", async () => {
    serve([observed("backup")], cronJobs);
    expect(await ask("list", "-l", "team=none")).toMatchObject({
      stderr: expect.stringMatching(/1 CronJob with these labels.* -n shop -l team=none \|/),
      error: expect.stringContaining("No job"),
    });
  });

  test("list does without the right to list them", async () => {
    cluster.jobs = [observed("backup")];
    expect(await ask("list")).toMatchObject({
      stdout: expect.stringContaining("backup"),
      stderr: "",
      error: undefined,
    });
  });

  test("the command reaches the same cluster, and survives a shell", () => {
    expect(observingCommand({ selector: "tier in (db)" }, { context: "prod" })).toBe(
      "cronward import --observe -A -l 'tier in (db)' --context prod | kubectl --context prod apply -f -",
    );
  });

  test("doctor warns of them", async () => {
    serve([observed("backup")], cronJobs);
    expect(await checksOf(new Cluster({}), { namespace: "shop" }).cronjobs()).toEqual([
      { level: "warning", message: expect.stringMatching(/^Nobody watches 1 CronJob .* --observe -n shop \|/) },
    ]);
  });

  test.for([
    [{ CRONWARD_OBSERVE: "true" }, [/^Nobody watches 2 CronJobs in the cluster. To get .* -A \|/]],
    [{ CRONWARD_OBSERVE: "false" }, [/First set observe=true in the chart's values. Then: .* -A \|/]],
    [{ CRONWARD_OBSERVE: "true", CRONWARD_WATCH_NAMESPACES: "shop" }, [/To get .* -n shop \|/, /add lab to watchN/]],
  ])("doctor says what the chart needs with %j", ([data, messages]) => {
    const findings = checkCronJobs(settings(data), [cronJob("a"), cronJob("b", { namespace: "lab" })], {});
    expect(findings.map(({ message }) => message)).toEqual(messages.map((message) => expect.stringMatching(message)));
  });

  test("doctor says whom the cluster's pause passes by", () => {
    const paused = { metadata: stored("cronward", NOON, { annotations: { "scheduling-disabled": "true" } }) };
    expect(checkToggle(paused, [observed("backup")], NOON)[1].message).toContain("1 observed job (shop/backup)");
  });
});

describe("acting", () => {
  const time = "2027-06-02T01:00:00Z";
  const ran = (verdict: string) => ({ runs: [{ scheduledTime: time, trigger: "Schedule", jobName: "a-1", verdict }] });
  const step = (status: object) => ({
    ...scheduledJob({ schedule: undefined, after: ["backup"] }),
    status: { chain: { head: "backup" }, ...status },
  });

  test.for(["trigger", "stop", "rerun", "backfill --from 2027-01-01 --to 2027-01-02", "backfill --cancel"])(
    "%s refuses before it writes",
    async (command) => {
      serve([observed("backup", {}, ran("Failed")), step({})]);
      expect((await ask(...command.split(" "), "backup")).error).toContain("backup is only observed");
      expect(writes()).toEqual([]);
    },
  );

  test("rerun resumes an observed head's chain at a managed step", async () => {
    serve([observed("backup", {}, ran("Succeeded")), step(ran("Failed"))]);
    // Its taking another's place ends the wait for an operator.
    cluster.onPatch = (job) => (job.metadata.uid = "another");
    expect((await ask("rerun", "backup")).stdout).toContain("Resuming the chain of backup at report");
    expect(writes()).toEqual([`PATCH ${SCHEDULED_JOBS}/report`]);
  });

  test("the toggle pauses the managed jobs of a choice, and names the others", async () => {
    serve([observed("backup"), scheduledJob()]);
    cluster.onPatch = (job) => (job.status = { disabled: { level: "job", reason: "true" } });
    expect(await ask("toggle", "disable", "--all", "--timeout=1")).toMatchObject({
      stdout: "Scheduling is disabled for 1 job (report).\n",
      stderr: expect.stringContaining("passes by 1 observed job (backup)"),
      error: undefined,
    });
    expect(writes()).toEqual([`PATCH ${SCHEDULED_JOBS}/report`]);
  });

  test("a namespace's pause waits for no observed job", async () => {
    serve([observed("backup")]);
    cluster.others["/api/v1/namespaces/shop"] = { metadata: stored("shop") };
    expect(await ask("toggle", "disable", "-n", "shop", "--timeout=1")).toMatchObject({
      stderr: expect.stringContaining("passes by 1 observed job (backup)"),
      error: undefined,
    });
  });

  test("the toggle fails if it would pause nothing", async () => {
    serve([observed("backup")]);
    expect([(await ask("toggle", "disable", "backup")).error, writes()]).toEqual([
      expect.stringMatching(/^Nothing is changed/),
      [],
    ]);
  });

  test("eject deletes the ScheduledJob alone", async () => {
    serve([observed("backup", { emailOnFailure: ["a@example.com"] })], [cronJob("backup")]);
    expect((await ask("eject", "backup")).stdout).toMatch(
      /no longer observed.*\n- its verdicts\n- its mails and alerts\n$/,
    );
    expect(writes()).toEqual([`DELETE ${SCHEDULED_JOBS}/backup`]);
  });

  test.for([
    [[step({})], {}, "take it out of the after of: report"],
    [[], ownedBy("ScheduledJob", "backup"), "still owns its CronJob"],
  ])("eject refuses %#", async ([others, metadata, message]) => {
    serve([observed("backup"), ...others], [cronJob("backup", metadata)]);
    expect([(await ask("eject", "backup")).error, writes()]).toEqual([expect.stringContaining(message), []]);
  });
});

describe("logs", () => {
  const [running, terminated] = [{ running: {} }, { terminated: { exitCode: 1 } }];
  const failed = { failed: 1, conditions: [{ type: "Failed", status: "True" }] };
  const jobWith = (spec = {}, status = {}) => ({
    metadata: stored("backup-1", NOON, ownedBy("CronJob", "backup")),
    spec: { template, ...spec },
    status,
  });
  const pod = (name: string, container: object) => ({
    metadata: stored(name, NOON, ownedBy("Job", "backup-1")),
    status: { containerStatuses: [{ name: "app", restartCount: 0, ...container }] },
  });
  const serveRun = (job, ...pods) => {
    const foreign = { ...jobWith(), metadata: stored("other-1", NOON + 60_000, ownedBy("CronJob", "other")) };
    serve([observed("backup")]);
    Object.assign(cluster.others, { [`${BATCH}/jobs`]: listOf(job, foreign), [PODS]: listOf(...pods) });
    for (const { metadata } of pods) cluster.others[`${PODS}/${metadata.name}/log`] = metadata.name;
  };

  test("prints each pod of several completions", async () => {
    serveRun(
      jobWith({ completions: 2, completionMode: "Indexed" }),
      ...[0, 1].map((index) => pod(`backup-1-${index}-abcde`, { state: running })),
    );
    expect(await ask("logs", "backup")).toMatchObject({
      stdout: '"backup-1-0-abcde""backup-1-1-abcde"',
      stderr: "Pod backup-1-0-abcde:\nPod backup-1-1-abcde:\n",
      error: undefined,
    });
  });

  test("prints the last attempt of a container that waits to restart", async () => {
    serveRun(jobWith(), pod(POD, { restartCount: 2, state: { waiting: {} }, lastState: terminated }));
    expect(await ask("logs", "backup")).toMatchObject({ stdout: `"${POD}"`, stderr: "Attempt 3:\n" });
  });

  test("follows each attempt once", async () => {
    const moments = [
      ...Array(2).fill({ state: running }),
      { state: { waiting: {} }, lastState: terminated },
      { restartCount: 2, state: running, lastState: terminated },
    ];
    serveRun(jobWith(), pod(POD, {}));
    Object.defineProperties(cluster.others, {
      [PODS]: { get: () => listOf(pod(POD, moments.length > 1 ? moments.shift() : moments[0])) },
      [`${BATCH}/jobs/backup-1`]: { get: () => jobWith({}, moments.length > 1 ? {} : failed) },
    });
    expect((await ask("logs", "backup", "-f")).stderr).toBe("Attempt 2:\nAttempt 3:\n");
    expect(queriesTo(`${PODS}/${POD}/log`).map(({ previous }) => previous)).toEqual([undefined, true, undefined]);
  });

  test("says why a failed Job has no log", async () => {
    serveRun(jobWith({}, failed));
    expect((await ask("logs", "backup")).error).toContain("with restartPolicy: OnFailure, Kubernetes deletes it");
  });

  test("still finds a run from before the adoption", async () => {
    serveRun(jobWith(), pod(POD, { state: terminated }));
    cluster.jobs = [scheduledJob({}, "backup")];
    expect((await ask("logs", "backup", "--run", "backup-1")).stdout).toBe(`"${POD}"`);
  });
});

describe("a file with an observed job", () => {
  const write = () =>
    fileWith(manifest("backup", { observe: true }), manifest("report", { after: ["backup"], command: ["true"] }));

  test("renders only the others", async () => {
    const { stdout, stderr } = await ask("render", "-f", await write());
    expect(objectsIn(stdout)).toMatchObject([{ metadata: { name: "report" } }]);
    expect(stderr).toContain("backup: it observes the CronJob");
  });

  test("is previewed with no times", async () => {
    expect((await ask("next", "-f", await write())).stdout).toMatch(
      /^backup: It observes .*\n\nreport: After backup.*\n$/,
    );
  });

  test("is refused by local mode", async () => {
    await expect(readJobs(await write())).rejects.toThrow(/a.yaml:7: .*local mode has no CronJob to observe/);
  });
});

test("apply takes the place of no observed job", () => {
  const release = { scheduledJobs: [manifest("backup", {})] };
  expect(() => checkNoneObserved([observed("backup")], release)).toThrow(/import backup -n shop --adopt/);
});
