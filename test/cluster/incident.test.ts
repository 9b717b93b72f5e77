import { expect } from "vitest";
import { Zone } from "../../core/calendar/zone.js";
import { formatTime } from "../../core/time.js";
import { api, at, comingTick, kubectl, operatorWrites, paths, succeed, until } from "../support/api.js";
import { test } from "../support/fixture.js";
import { awaitMails, mailsTo } from "../support/mailpit.js";
import { ANN, hasPolicies } from "../support/policies.js";
import { ask, say } from "../support/reports.js";
import { busybox, condition, NOT_DUE, type Tenant } from "../support/tenant.js";

/** The command line of a user whose only role is `edit`, in the tenant's namespace. */
async function editor(tenant: Tenant, user: string) {
  await kubectl("-n", tenant.namespace, "create", "rolebinding", user, "--clusterrole=edit", `--user=${user}`);
  return {
    attempt: (...args: string[]) => ask(tenant, ...args, "--as", user),
    say: (...args: string[]) => say(tenant, ...args, "--as", user),
    kubectl: (...args: string[]) => kubectl("-n", tenant.namespace, "--as", user, ...args),
  };
}

test.concurrent(
  "one job has failed and another hangs, and an editor sets both right",
  async ({ tenant }) => {
    const [ann, onCall] = [await editor(tenant, "ann"), tenant.address("on-call")];
    const subjects = async (count: number) => (await awaitMails(onCall, count)).map(({ Subject }) => Subject);
    await tenant.patchNamespace({ annotations: { "cronward.dev/email-on-failure": onCall } });
    let schedule = NOT_DUE;
    const deploy = (name: string, spec: object) => {
      const metadata = { name, labels: { team: name } };
      const manifest = {
        apiVersion: "cronward.dev/v1",
        kind: "ScheduledJob",
        metadata,
        spec: { schedule, timeZone: "Asia/Tokyo", ...spec },
      };
      const flags = ["--server-side", "--force-conflicts", "--field-manager=gitops", "-n", tenant.namespace, "-f-"];
      return succeed(["kubectl", "apply", ...flags], { input: JSON.stringify(manifest) });
    };
    const billing = (code: number) => ({
      ...busybox(`echo "billing for $CRONWARD_SCHEDULED_TIME"; exit ${code}`),
      alerts: { onRecovery: true, runbook: "https://wiki.example.com/billing" },
    });
    await deploy("billing", billing(3));
    await deploy("export", { ...busybox("echo exporting; sleep 3600"), retries: 2, alerts: { slowAfterSeconds: 1 } });
    const tick = await tenant.makeDue("billing", "export");
    schedule = at(tick);

    // The alerts say what to do.
    const mails = await awaitMails(onCall, 2);
    const failure = mails.find(({ Subject }) => Subject.includes("billing: Failed (ExitCode)"));
    expect(mails.map(({ Subject }) => Subject)).toContainEqual(expect.stringContaining("export: Slow"));
    expect(failure.Text).toContain("https://wiki.example.com/billing");
    const suggested = (verb: string) => new RegExp(`cronward (${verb} .*)`).exec(failure.Text)[1].trim().split(" ");

    // Seeing.
    expect(await ann.say("list")).toMatch(/^export .*Running/m);
    expect(JSON.parse(await ann.say("list", "--failing", "-l", "team=billing", "-o", "json"))).toMatchObject([
      { name: "billing" },
    ]);
    expect(await ann.kubectl("get", "sj", "export")).toMatch(/Z +\d+[sm]\S* +\d+[sm]/);
    expect(await ann.say("history", "export")).toContain(Zone.named("Asia/Tokyo").show(tick));

    // Stopping keeps the log, and makes no further attempt.
    const [{ metadata: hung }] = await tenant.jobs("export");
    expect(await ann.say("stop", "export")).toContain(`Stopped ${hung.name}`);
    expect(await tenant.runs("export")).toMatchObject([{ verdict: "Failed", reason: "Stopped", by: ANN }]);
    expect(await ann.say("logs", "export")).toBe("exporting\n");
    expect(await tenant.pods("export")).toHaveLength(1);
    expect((await tenant.get("export")).status.consecutiveFailures).toBeUndefined();
    expect(await ann.attempt("stop", "export")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("export is not running"),
    });

    // A silence and a pause outlast a sync, and a failure in the silence is told when that ends.
    await ann.say(...suggested("silence"), "--reason", "looking into it");
    await ann.say("toggle", "disable", "--all", "--for", "2h");
    await deploy("billing", billing(4));
    await tenant.observed("billing");
    const description = await ann.say("describe", "billing");
    expect(description).toMatch(/silenced until \S+\+09:00: looking into it \(by ann/);
    expect(description).toMatch(/disabled for this job until \S+\+09:00: no reason given \(by ann/);
    expect(description).toContain(onCall);
    expect(await ann.attempt(...suggested("rerun"), "--wait")).toMatchObject({ code: 4 });
    await ann.say("silence", "-l", "team=billing", "--clear");
    expect((await subjects(3))[2]).toContain("billing: StillFailing");

    // Once it is mended, the occurrence runs again with its own time.
    await deploy("billing", billing(0));
    await tenant.observed("billing");
    expect(await ann.say("rerun", "billing", "--wait")).toBe(`billing for ${formatTime(tick)}\n`);
    expect((await tenant.runs("billing", 3))[2]).toMatchObject({ trigger: "Rerun", verdict: "Succeeded", by: ANN });
    await ann.say("toggle", "enable", "--all");
    expect((await tenant.get("billing")).status).toMatchObject({ state: "Active", consecutiveFailures: 0 });
    expect((await subjects(4)).slice(3)).toEqual([expect.stringContaining("billing: Recovered")]);
    expect((await tenant.event("export", "Stopping")).message).toContain("by ann");
  },
  400_000,
);

test.concurrent("bad input gets one message, and changes nothing", async ({ tenant }) => {
  const ann = await editor(tenant, "ann");
  const { metadata } = await tenant.create("report", { schedule: NOT_DUE, ...busybox("true") });
  for (const [command, message] of [
    ["rerun report --at 2024-02-29T00:01", "is no occurrence of report"],
    ["silence report --until 2020-01-01", "is in the past"],
    ["toggle disable -l team=nobody --for 1h", 'matches "team=nobody"'],
    ["toggle disable", "Add --all"],
  ]) {
    const { code, stderr } = await ann.attempt(...command.split(" "));
    expect([code, stderr.trim().split("\n")]).toEqual([1, [expect.stringContaining(message)]]);
  }
  expect((await tenant.get("report")).metadata.annotations).toEqual(metadata.annotations);
  await expect(tenant.edit("report", { alerts: { runbook: "http://wiki.example.com" } })).rejects.toThrow(
    /runbook.*https/,
  );

  await tenant.annotate("report", {
    "cronward.dev/scheduling-disabled-until": "2h",
    "cronward.dev/silenced-until": "noon",
  });
  const job = await tenant.when("report", ({ status }) => status.state === "Disabled");
  expect(job.status.silenced).toBeUndefined();
  expect(condition(job, "AnnotationsValid").message).toMatch(/"2h" is no time.*"noon" is no time/);
});

test.concurrent(
  "a pause costs no write, is alerted if it lasts, and ends in time for a run at its very end",
  async ({ tenant }) => {
    const [tick, address] = [comingTick(45), tenant.address("on-call")];
    const annotations = { "cronward.dev/scheduling-disabled-until": formatTime(tick) };
    const alerts = { noSuccessForSeconds: 3600, slowAfterSeconds: 600, slowFactor: 3 };
    await tenant.create("report", { schedule: at(tick), ...busybox("true"), alerts }, { annotations });
    await tenant.create("forgotten", {
      schedule: NOT_DUE,
      ...busybox("true"),
      suspend: true,
      emailOnFailure: [address],
      alerts: { noSuccessForSeconds: 5 },
    });
    // The archive is told that the pause has begun.
    await tenant.archived("report");
    const quietFrom = Date.now();

    expect(await tenant.runs("report")).toMatchObject([
      { scheduledTime: formatTime(tick), trigger: "Schedule", verdict: "Succeeded" },
    ]);
    const writes = operatorWrites(0).filter(
      ({ namespace, name }) => namespace === tenant.namespace && name === "report",
    );
    expect(writes.filter(({ time }) => quietFrom < time && time < tick)).toEqual([]);
    expect(writes.filter(({ time }) => time >= tick)).not.toEqual([]);
    await awaitMails(address);
    expect(await mailsTo(address)).toMatchObject([
      { Subject: expect.stringContaining("NoSuccess"), Text: expect.stringContaining("suspended") },
    ]);
  },
);

test.skipIf(!hasPolicies).concurrent("nobody can act under another's name", async ({ tenant }) => {
  const [ann, bob] = [await editor(tenant, "ann"), await editor(tenant, "bob")];
  const spec = { schedule: NOT_DUE, ...busybox("true") };
  const { metadata } = await tenant.create("work", spec);
  const annotate = (...annotations: string[]) =>
    bob.kubectl("annotate", "--overwrite", "sj", "work", ...annotations.map((text) => `cronward.dev/${text}`));
  const refused = /names someone other than you, bob/;

  for (const action of [
    "trigger",
    "backfill",
    "stop",
    "rerun",
    "silenced-until",
    "scheduling-disabled",
    "scheduling-disabled-until",
  ]) {
    await expect(annotate(`${action}=1`, `${action}-by=ann@uid:${metadata.uid}=1`)).rejects.toThrow(refused);
  }
  // In two steps, the name counts for nothing until the value matches.
  await annotate(`trigger-by=ann@uid:${metadata.uid}=2`);
  await expect(annotate("trigger=2")).rejects.toThrow(refused);

  // Nor can he put words in her mouth, keep her name on his own silence, or bring hers back.
  await ann.say("silence", "work", "--for", "1h");
  const { status, metadata: signed } = await tenant.get("work");
  expect(status.silenced.by).toBe("ann");
  await expect(annotate("silenced-until-reason=my mistake")).rejects.toThrow(refused);
  await annotate("silenced-until=2100-01-01T00:00:00Z");
  const extended = await tenant.when("work", (job) => job.status.silenced.until.startsWith("2100"));
  expect(extended.status.silenced.by).toBeUndefined();
  await expect(annotate(`silenced-until=${status.silenced.until}`)).rejects.toThrow(refused);

  // A name that is there at creation is ignored, even if the manifest brings the UID.
  const copy = await tenant.create("copy", spec, { uid: metadata.uid, annotations: signed.annotations });
  expect(copy.status.silenced).toEqual({ until: status.silenced.until });

  // It holds for an administrator too, and at the toggle's other levels.
  for (const path of [paths.namespaces(undefined, tenant.namespace), paths.configMaps("cronward", "cronward")]) {
    const by = `ann@uid:${(await api.get(path)).metadata.uid}=true`;
    const annotations = { "cronward.dev/scheduling-disabled": "true", "cronward.dev/scheduling-disabled-by": by };
    await expect(api.patch(path, { metadata: { annotations } }, { dryRun: "All" })).rejects.toThrow(
      /names someone other/,
    );
  }
});

test.concurrent("keep says how many verdicts and Jobs stay", async ({ tenant }) => {
  await tenant.create("work", { schedule: NOT_DUE, ...busybox("true"), keep: { successes: 0 } });
  for (const count of [1, 2]) {
    await tenant.trigger("work");
    await tenant.runs("work", count);
  }
  await until("the Jobs to be pruned", async () => (await tenant.jobs("work")).length === 0);
  const [, newest] = await tenant.runs("work", 2);
  expect((await tenant.edit("work", { keep: { verdicts: 1 } })).status.runs).toEqual([newest]);
});
