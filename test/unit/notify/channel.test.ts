import { createHmac } from "node:crypto";
import { afterAll, expect, test, vi } from "vitest";
import { channelsOf } from "../../../notify/channel-variables.js";
import { CHANNEL_TYPES, openChannel } from "../../../notify/channel.js";
import { waitOf } from "../../../notify/post.js";
import { startReceiver } from "../../support/receiver.js";
import { secretWith } from "../../support/secret.js";
import { failedRun } from "./report.js";

const { url, posts, close } = await startReceiver();
afterAll(close);

const run = { scheduledTime: "2027-06-01T12:00:00Z", trigger: "Schedule", verdict: "Failed", reason: "ExitCode" };
const report = {
  job: { namespace: "shop", name: "backup" },
  notification: { id: "abc", to: ["ops"], run },
  log: { text: "<!channel> *hi*" },
};
const send = async ({ type, ...keys }, sent = report) =>
  openChannel("ops", { type, secret: await secretWith(keys) }).send(sent);

test.for([
  ["plain", "plain"],
  [`whsec_${btoa("secret bytes")}`, "secret bytes"],
])("a webhook is signed with the key %s", async ([signingKey, bytes]) => {
  expect(await send({ type: "webhook", url, signingKey })).toMatchObject({ delivered: ["ops"], refused: [] });
  const { headers, body } = posts.at(-1);
  const signed = `abc.${headers["webhook-timestamp"]}.${body}`;
  expect(headers["webhook-signature"]).toBe(`v1,${createHmac("sha256", bytes).update(signed).digest("base64")}`);
});

test("Slack gets a log as text that it does not interpret", async () => {
  await send({ type: "slack", url });
  const { text, blocks } = JSON.parse(posts.at(-1).body);
  expect(text).toBe("shop/backup: Failed (ExitCode)");
  expect(blocks.at(-1).elements[0].elements).toEqual([{ type: "text", text: report.log.text }]);
});

const posted = async (type, sent) => {
  expect(await send({ type, url, signingKey: "key", routingKey: "R0UTE" }, sent)).toMatchObject({ delivered: ["ops"] });
  return JSON.parse(posts.at(-1).body);
};
const about = (notification, rest = {}) => ({
  ...report,
  notification: { ...report.notification, ...notification },
  ...rest,
});
const failingWith = (error) => ({ run: { ...run, exitCode: 1, message: `The job exited with code 1: ${error}` } });

test.for(CHANNEL_TYPES)("%s names the cluster, also in a sample", async (type) => {
  for (const isSample of [undefined, true]) {
    await send({ type, url, signingKey: "key", routingKey: "key" }, about({ isSample }, { clusterName: "prod-eu" }));
    expect(posts.at(-1).body).toContain("prod-eu");
  }
});

test.for(["webhook", "slack", "teams", "pagerduty"])(
  "%s has the runbook, and says when the log is cut",
  async (type) => {
    const runbook = "https://wiki.example.com/backup";
    const body = JSON.stringify(await posted(type, about({}, { runbook, log: { text: "end", cutBy: "bytes" } })));
    expect(body).toContain(runbook);
    expect(body).toMatch(/cut to its last 32 KB|"logCutBy":"bytes"/);
    expect(JSON.stringify(await posted(type, report))).not.toMatch(/cut to|logCutBy/);
  },
);

test("a webhook's title and log stay as programs know them", async () => {
  const text = `${JSON.stringify({ level: 30, time: Date.parse(run.scheduledTime), msg: "hi" })}\n`;
  expect(await posted("webhook", about(failingWith("no"), { log: { text }, clusterName: "prod" }))).toMatchObject({
    title: "shop/backup: Failed (ExitCode)",
    summary: "shop/backup: Failed (ExitCode) - exit code 1: no [prod]",
    job: report.job,
    log: text,
    logText: "2027-06-01T12:00:00Z INFO hi",
  });
});

test("Slack's `text`, which can mention people, has no words of the job's", async () => {
  expect((await posted("slack", about(failingWith("<!channel>")))).text).toBe("shop/backup: Failed (ExitCode)");
});

test.for([
  ["x\n".repeat(41), "40 lines"],
  ["x".repeat(2501), "2,500 characters"],
])("a chat says that it has cut the log further: %#", async ([text, size]) => {
  for (const type of ["slack", "teams"]) {
    expect(JSON.stringify(await posted(type, about({}, { log: { text } })))).toContain(`cut to its last ${size}`);
  }
});

test("Teams gets a job's words only where Markdown and mentions are not read", async () => {
  const wild = "[a](https://example.com) <at>all</at> {{DATE(2027-06-01T12:00:00Z)}}";
  const [{ content }] = (await posted("teams", about(failingWith(wild), { log: { text: wild } }))).attachments;
  expect(new Set(content.body.map(({ type }) => type))).toEqual(new Set(["RichTextBlock"]));
  expect(content.body.at(-1).inlines).toMatchObject([{ type: "TextRun", text: wild.replace("{{", "{ {") }]);
  expect(content.msteams.entities).toBeUndefined();
});

test("the largest notification fits the limits of Teams and PagerDuty", async () => {
  const job = { namespace: "n".repeat(63), name: "j".repeat(253) };
  const largest = about(
    { run: { ...failedRun, jobName: "j".repeat(63), by: "b".repeat(253), message: "語".repeat(600) } },
    {
      job,
      clusterName: "c".repeat(100),
      runbook: "https://example.com/".padEnd(2048, "r"),
      prospects: { now: 0, owner: job.name, mayRerun: true, pod: "p", container: "c" },
      log: { text: `${"😀".repeat(62)}\n`.repeat(100) },
    },
  );
  await posted("teams", largest);
  expect(Buffer.byteLength(posts.at(-1).body)).toBeLessThan(28_000);
  const { dedup_key, payload } = await posted("pagerduty", largest);
  expect(dedup_key.length).toBeLessThanOrEqual(255);
  expect(payload.summary.length).toBeLessThanOrEqual(1024);
});

test("PagerDuty's incident is opened by any alert, and resolved by a success", async () => {
  const trigger = await posted("pagerduty", report);
  expect(trigger).toMatchObject({
    routing_key: "R0UTE",
    event_action: "trigger",
    payload: { summary: "shop/backup: Failed (ExitCode)", source: "kubernetes", severity: "error" },
  });
  const { dedup_key } = trigger;
  const slow = about({ id: "2", notice: "Slow", run: { ...run, verdict: undefined } });
  expect(await posted("pagerduty", slow)).toMatchObject({ dedup_key, event_action: "trigger" });
  const digest = { since: run.scheduledTime, verdicts: { Failed: 2, Succeeded: 1 } };
  expect(await posted("pagerduty", about({ digest }))).toMatchObject({ dedup_key, event_action: "trigger" });
  expect(await posted("pagerduty", about({ id: "3", digest, run: { ...run, verdict: "Succeeded" } }))).toEqual({
    routing_key: "R0UTE",
    dedup_key,
    event_action: "resolve",
  });
});

test("PagerDuty's key differs by cluster, namespace, name and state directory, and for a sample", async () => {
  const long = "j".repeat(252);
  const reports = [
    report,
    about({ isSample: true }),
    about({}, { clusterName: "prod" }),
    ...[{ namespace: "other" }, { name: `${long}a` }, { name: `${long}b` }].map((job) =>
      about({}, { job: { ...report.job, ...job } }),
    ),
    ...["/a", "/b"].map((stateDir) => about({}, { job: { name: "backup" }, local: { stateDir } })),
  ];
  const keys = new Set();
  for (const sent of reports) keys.add((await posted("pagerduty", sent)).dedup_key);
  expect(keys.size).toBe(reports.length);
});

test("a key that has a default may be absent, but not empty", async () => {
  expect(await (await secretWith({}))("url", { byDefault: "usual" })).toBe("usual");
  await expect((await secretWith({ url: "\n" }))("url", { byDefault: "usual" })).rejects.toThrow("is empty");
});

test("PagerDuty hears incidents whatever `events` says, and needs its routing key", async () => {
  const env = { CRONWARD_CHANNELS: { pager: { type: "pagerduty", events: "runs" } }, CHANNEL_SECRETS_DIR: "" };
  expect(channelsOf(env).pager.hears).toBe("incidents");
  expect(await send({ type: "pagerduty", url })).toMatchObject({
    refused: [],
    error: expect.stringContaining('"routingKey"'),
  });
});

test("a Calendar's end fails no heartbeat, and leaves the job's incident alone", async () => {
  const ending = about({ notice: "CalendarEnding", run: { ...run, verdict: undefined, reason: undefined } });
  await send({ type: "heartbeat", url }, ending);
  expect(posts.at(-1).path).toBe("/log");
  const [warning, failure] = [await posted("pagerduty", ending), await posted("pagerduty", report)];
  expect(warning.payload.severity).toBe("warning");
  expect(warning.dedup_key).not.toBe(failure.dedup_key);
});

test("a heartbeat's /fail goes before its query", async () => {
  await send({ type: "heartbeat", url: `${url}/key/{name}/?create=1` });
  expect(posts.at(-1).path).toBe("/key/backup/fail?create=1");
});

test.for([
  [`${url}/302-hush`, []],
  [`${url}/404-hush`, []],
  [`${url}/503-hush`, []],
  [`${url}/410-hush`, ["ops"]],
  ["hush is no URL", []],
  [url.replace("//", "//user:hush@"), []],
])("a failure never quotes the URL, and is final only when it is about the message: %#", async ([url, refused]) => {
  expect(await send({ type: "slack", url })).toMatchObject({
    delivered: [],
    refused,
    error: expect.not.stringContaining("hush"),
  });
});

test("a webhook without its key stays owed, and says what is missing", async () => {
  expect(await send({ type: "webhook", url })).toMatchObject({
    refused: [],
    error: expect.stringContaining("signingKey"),
  });
});

test("a sample is marked for each kind of channel, and changes no monitor's state", async () => {
  const sample = { ...report, notification: { id: "abc", to: ["ops"], run: { scheduledTime: "now" }, isSample: true } };
  for (const type of ["webhook", "slack", "heartbeat"]) await send({ type, url, signingKey: "key" }, sample);
  expect(posts.slice(-3)).toMatchObject([
    { body: expect.stringContaining('"type":"run.test"') },
    { body: expect.stringContaining("This is a test") },
    { path: "/log", body: "shop/backup: Test alert" },
  ]);
});

test.for([
  ["120", 120_000],
  ["Tue, 01 Jun 2027 12:00:30 GMT", 30_000],
  ["Tue, 01 Jun 2027 11:00:00 GMT", undefined],
  ["99999999999", 3_600_000],
  ["0", undefined],
  ["soon", undefined],
])("Retry-After: %s is a wait of %s ms", ([header, wait]) => {
  expect(waitOf(header, Date.parse(run.scheduledTime))).toBe(wait);
});

test("a channel has 15 s to answer", async ({ onTestFinished }) => {
  const silent = await startReceiver({ answer: () => undefined });
  onTestFinished(silent.close);
  const timeout = vi.spyOn(AbortSignal, "timeout").mockReturnValue(AbortSignal.abort());
  onTestFinished(() => timeout.mockRestore());
  expect(await send({ type: "slack", url: silent.url })).toMatchObject({
    refused: [],
    error: expect.stringContaining("within 15 s"),
  });
  expect(timeout).toHaveBeenCalledWith(15_000);
});

test.for([
  ["/shared", true],
  ["/{name}", false],
])("Retry-After at %s speaks for other jobs too: %s", async ([path, outage], { onTestFinished }) => {
  const busy = await startReceiver({ answer: () => ({ status: 429, headers: { "retry-after": "60" } }) });
  onTestFinished(busy.close);
  expect(await send({ type: "heartbeat", url: busy.url + path })).toMatchObject({ retryAfterMs: 60_000, outage });
});

test("a webhook says which jobs are observed, and names their warnings", async () => {
  const gone = about({ notice: "CronJobGone", run: { scheduledTime: run.scheduledTime } }, { isObserved: true });
  expect(await posted("webhook", gone)).toMatchObject({ type: "run.cronjobgone", observed: true });
  expect(await posted("webhook", about({}, { isObserved: false }))).not.toHaveProperty("observed");
});
