// The courier between real sockets: a log endpoint, an SMTP server and a webhook's receiver.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { describe, test, vi } from "vitest";
import { managedLabels } from "../../../core/names.js";
import { fold } from "../../../core/policy/outbox.js";
import { Client } from "../../../kube/client.js";
import { Connection } from "../../../kube/connection.js";
import { openChannel } from "../../../notify/channel.js";
import { Mailer } from "../../../notify/smtp.js";
import { Caches } from "../../../operator/caches.js";
import { Courier } from "../../../operator/delivery/courier.js";
import { Parcels } from "../../../operator/delivery/parcels.js";
import { NOON, scheduledJob, stored } from "../../support/objects.js";
import { startReceiver } from "../../support/receiver.js";
import { secretWith } from "../../support/secret.js";
import { startSmtpServer } from "../../support/smtp.js";
import { failedRun } from "../notify/report.js";

const [DEAD_NODE, LIVE_NODE] = ["192.0.2.1", "192.0.2.2"];
const eventually = (check: () => unknown) => vi.waitUntil(check, { timeout: 55_000, interval: 20 });

/** A pod named dead-… never answers, and one named flaky-… fails its first request. */
async function startLogEndpoint() {
  const endpoint = { asked: [], givenUp: 0 };
  const server = createServer((request, response) => {
    const pod = request.url.split("/").at(-2);
    if (pod.startsWith("dead")) response.on("close", () => endpoint.givenUp++);
    else if (pod.startsWith("flaky") && !endpoint.asked.includes(pod)) response.writeHead(500).end();
    else response.end(`the log of ${pod}`);
    endpoint.asked.push(pod);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const access = { server: new URL(`http://127.0.0.1:${server.address().port}`), logIn: async () => ({}) };
  const close = () => server.close().closeAllConnections();
  return Object.assign(endpoint, { client: new Client(new Connection(access), "test"), close });
}

async function startCourier(onTestFinished, smtpOptions = {}, hookOptions = {}) {
  const [logs, smtp, hook] = await Promise.all([
    startLogEndpoint(),
    startSmtpServer(smtpOptions),
    startReceiver(hookOptions),
  ]);
  const caches = new Caches({ namespace: "cronward", instance: "test", watchNamespaces: [] });
  const parcels = new Parcels(caches.scheduledJobs, (key) => setImmediate(settle, key));
  const courier = new Courier({
    client: logs.client,
    caches,
    parcels,
    settings: { includeLogs: true, dashboardUrl: "https://jobs.example.com" },
    log: pino({ enabled: false }),
    mail: new Mailer({ host: smtp.host, port: smtp.port, tls: "none", from: "cronward@example.com" }),
    channels: new Map([
      [
        "hook",
        openChannel("hook", { type: "webhook", secret: await secretWith({ url: hook.url, signingKey: "key" }) }),
      ],
    ]),
    assertLeading() {},
  });
  onTestFinished(async () => {
    await courier.stop();
    await Promise.all([logs.close(), smtp.close(), hook.close()]);
  });

  /** The reconciler's part: what has arrived leaves the outbox. */
  function settle(key: string) {
    const { metadata, spec, status } = caches.scheduledJobs.get(key);
    const outbox = status.outbox.filter(({ id }) => parcels.find(`${key} ${id}`));
    const resourceVersion = String(Number(metadata.resourceVersion) + 1);
    caches.scheduledJobs.written({ metadata: { ...metadata, resourceVersion }, spec, status: { ...status, outbox } });
    courier.review(key);
  }

  function fail(name: string, hostIP: string, { runs = 1, channel = undefined } = {}) {
    const jobNames = Array.from({ length: runs }, (_, index) => `${name}-${index}`);
    const [labels, spec] = [managedLabels(name), { containers: [{ name: "job" }] }];
    for (const jobName of jobNames) {
      caches.jobs.written({ metadata: stored(jobName, NOON, { labels }), spec: { template: { spec } } });
      const metadata = stored(`${jobName}-abcde`, NOON, { labels, ownerReferences: [{ uid: `uid-${jobName}` }] });
      caches.pods.written({ metadata, spec: { ...spec, nodeName: hostIP }, status: { phase: "Failed", hostIP } });
    }
    const to = [channel ?? `${name}@example.com`];
    const outbox = jobNames.map((jobName) => ({ id: jobName, channel, to, run: { ...failedRun, jobName } }));
    const ledger = { uid: `uid-${name}`, recorded: jobNames.map((jobName) => `uid-${jobName}`) };
    caches.scheduledJobs.written({ ...scheduledJob({}, name), status: { ledger, outbox } });
    courier.review(`shop/${name}`);
  }

  /** Resolves to what came of a test alert to the channel. */
  async function testAlert(name: string) {
    const testAlert = { request: "1", time: "now", destinations: [{ to: "hook", isChannel: true }] };
    const status = { ledger: { uid: `uid-${name}` }, outbox: [], testAlert };
    caches.scheduledJobs.written({ ...scheduledJob({}, name), status });
    courier.review(`shop/${name}`);
    return eventually(() => [...parcels.receiptsOf(`shop/${name}`).values()][0]);
  }
  return { caches, courier, parcels, testAlert, logs, smtp, hook, fail };
}

test("a notification links to its run's page", async ({ expect, onTestFinished }) => {
  const { hook, fail } = await startCourier(onTestFinished);
  fail("backup", LIVE_NODE, { channel: "hook" });
  const { body } = await eventually(() => hook.posts[0]);
  expect(JSON.parse(body).pageUrl).toMatch(/^https:..jobs.example.com..job=shop.backup&at=[\dT:-]+Z&run=backup-0$/);
});

describe.concurrent("forty failures on a dead node", () => {
  test.for([
    ["another node", LIVE_NODE],
    ["a pod that answers on that node", DEAD_NODE],
  ])("do not hold up the mail of %s, and go out together", async ([, node], { expect, onTestFinished }) => {
    const { logs, smtp, fail } = await startCourier(onTestFinished);
    for (let index = 0; index < 40; index++) fail(`dead${index}`, DEAD_NODE);
    fail("healthy", node);

    await eventually(() => smtp.mails.length > 0);
    expect(smtp.mails).toMatchObject([{ text: expect.stringContaining("the log of healthy-0") }]);
    await eventually(() => logs.asked.length === 41 || logs.givenUp > 0);
    expect(logs.givenUp).toBe(0);

    await eventually(() => smtp.mails.length === 41);
    expect(new Set(smtp.mails.flatMap(({ recipients }) => recipients)).size).toBe(41);
    expect(logs.asked).toHaveLength(41);
  });

  test("do not hold up a channel, which still gets each job's in order", async ({ expect, onTestFinished }) => {
    const { logs, hook, fail } = await startCourier(onTestFinished);
    fail("dead", DEAD_NODE, { runs: 10, channel: "hook" });
    for (let index = 0; index < 30; index++) fail(`dead${index}`, DEAD_NODE, { channel: "hook" });
    fail("healthy", LIVE_NODE, { runs: 3, channel: "hook" });
    const posted = () => hook.posts.map(({ body }) => JSON.parse(body));

    await eventually(() => hook.posts.length >= 3);
    expect(logs.givenUp).toBe(0);
    expect(posted().map(({ log }) => log)).toEqual([0, 1, 2].map((run) => `the log of healthy-${run}-abcde`));

    await eventually(() => hook.posts.length === 43);
    const ofOneJob = posted().filter(({ job }) => job.name === "dead");
    expect(ofOneJob.map(({ run }) => run.jobName)).toEqual(Array.from({ length: 10 }, (_, run) => `dead-${run}`));
  });

  test("do not hold up a shutdown, which sends none of them without its log", async ({ expect, onTestFinished }) => {
    const { courier, logs, smtp, fail } = await startCourier(onTestFinished);
    for (let index = 0; index < 40; index++) fail(`dead${index}`, DEAD_NODE);
    await eventually(() => logs.asked.length === 40);
    await courier.stop();
    expect(logs.givenUp).toBeLessThan(40);
    await eventually(() => logs.givenUp === 40);
    expect(smtp.mails).toEqual([]);
  });
});

describe.concurrent("a log", () => {
  test("that fails once is read again", async ({ expect, onTestFinished }) => {
    const { smtp, fail } = await startCourier(onTestFinished);
    fail("flaky", LIVE_NODE);
    await eventually(() => smtp.mails.length > 0);
    expect(smtp.mails[0].text).toContain("the log of flaky-0");
  });

  test("is not read far ahead of a slow server", async ({ expect, onTestFinished }) => {
    const readAhead = [];
    const { logs, smtp, fail } = await startCourier(onTestFinished, {
      onMailFrom: (_address, _session, done) => {
        readAhead.push(logs.asked.length - smtp.mails.length);
        setTimeout(done, 50);
      },
    });
    fail("busy", LIVE_NODE, { runs: 100 });
    await eventually(() => smtp.mails.length === 100);
    expect(Math.max(...readAhead)).toBeLessThan(50);
  });

  test("that is read for each retry does not reset the backoff", async ({ expect, onTestFinished }) => {
    const attempts = [];
    const { fail } = await startCourier(onTestFinished, {
      onRcptTo: (_address, _session, done) => {
        attempts.push(performance.now());
        done(Object.assign(new Error("Mailbox full"), { responseCode: 452 }));
      },
    });
    fail("report", LIVE_NODE);
    await eventually(() => attempts.length === 4);
    expect(attempts[3] - attempts[2]).toBeGreaterThan(2900);
  });
});

test.concurrent(
  "a digest does not overtake the notification that was folded into it",
  async ({ expect, onTestFinished }) => {
    const { caches, courier, hook, fail } = await startCourier(onTestFinished, {}, { answer: () => undefined });
    fail("busy", LIVE_NODE, { runs: 2, channel: "hook" });
    await eventually(() => hook.posts.length === 1);
    const { metadata, spec, status } = caches.scheduledJobs.get("shop/busy");
    const folded = { ...status, outbox: [status.outbox.reduce(fold)] };
    caches.scheduledJobs.written({ metadata: { ...metadata, resourceVersion: "99" }, spec, status: folded });
    courier.review("shop/busy");
    await sleep(1500);
    expect(hook.posts).toHaveLength(1);
    hook.close();
  },
);

test.concurrent("a channel's Retry-After holds back every job's notifications", async ({ expect, onTestFinished }) => {
  let answers = 0;
  const answer = () => (answers++ === 0 ? { status: 429, headers: { "retry-after": "5" } } : 200);
  const { hook, parcels, fail, testAlert } = await startCourier(onTestFinished, {}, { answer });
  fail("first", LIVE_NODE, { channel: "hook" });
  await eventually(() => parcels.receiptsOf("shop/first").size > 0);
  fail("second", LIVE_NODE, { channel: "hook" });
  expect(await testAlert("third")).toMatchObject({ error: expect.stringMatching(/^Not sent: .* wait until/) });

  await eventually(() => hook.posts.length === 3);
  expect(hook.posts[1].time - hook.posts[0].time).toBeGreaterThanOrEqual(4990);
});

test.concurrent(
  "a sample gets the server's own answer in an outage, and is tried once",
  async ({ expect, onTestFinished }) => {
    const answer = (_path, { body }) => (body.includes("run.test") ? 404 : 503);
    const { hook, parcels, fail, testAlert } = await startCourier(onTestFinished, {}, { answer });
    fail("real", LIVE_NODE, { channel: "hook" });
    await eventually(() => parcels.receiptsOf("shop/real").size > 0);
    expect((await testAlert("tested")).answers.get("hook")).toBe("it answered HTTP 404");

    await eventually(() => hook.posts.length === 4);
    expect(hook.posts.filter(({ body }) => body.includes("run.test"))).toHaveLength(1);
  },
);

test.concurrent(
  "a sender that is not allowed is not tried with every mail, and loses none",
  async ({ expect, onTestFinished }) => {
    let attempts = 0;
    const onMailFrom = (_address, _session, done) => done(void attempts++);
    const { smtp, parcels, fail } = await startCourier(onTestFinished, { onMailFrom });
    smtp.faults.message = "554 5.2.252 SendAsDenied";
    fail("report", LIVE_NODE, { runs: 8 });
    await eventually(() => parcels.receiptsOf("shop/report").size === 8);
    await sleep(4000);
    expect(attempts).toBeLessThanOrEqual(9);
    smtp.faults.message = undefined;

    await eventually(() => smtp.mails.length === 8);
  },
);
