import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect } from "vitest";
import { kubectl, until } from "../support/api.js";
import { certificateFor } from "../support/certificate.js";
import { askLeader, leader, leaderPod, logOf, metric, upgradeChart } from "../support/operator.js";
import { startSmtpServer } from "../support/smtp.js";
import { busybox, condition } from "../support/tenant.js";
import { test } from "./support/workload.js";

const [HOST, PORT, PASSWORD] = [process.env.TEST_HOST, 2525, "correct-horse-battery"];
const trusted = certificateFor(HOST);

/** It takes no mail without STARTTLS and the password, and quotes a wrong one, as some servers do. */
const serve = ({ certificate = trusted, password = PASSWORD, ...options } = {}) =>
  startSmtpServer(
    {
      ...certificate,
      disabledCommands: [],
      onAuth: (login, _session, done) =>
        login.password === password
          ? done(null, { user: login.username })
          : done(new Error(`Wrong: ${login.password}`)),
      ...options,
    },
    PORT,
    HOST,
  );

async function serveTcp(onConnection) {
  const sockets = [];
  const server = createServer((socket) => {
    sockets.push(socket.on("error", () => {}));
    onConnection(socket);
  });
  await once(server.listen(PORT, HOST), "listening");
  return {
    close() {
      for (const socket of sockets) socket.destroy();
      return once(server.close(), "close");
    },
  };
}

beforeAll(async () => {
  const literals = ["--from-literal=username=cronward", `--from-literal=password=${PASSWORD}`];
  await kubectl("-n", "cronward", "create", "secret", "generic", "smtp", ...literals);
  await upgradeChart({
    smtp: { host: HOST, port: PORT, tls: "starttls", existingSecret: "smtp" },
    privateCa: trusted.cert,
  });
});
afterAll(async () => {
  await upgradeChart();
  await kubectl("-n", "cronward", "delete", "secret", "smtp");
});

test(
  "no mail is lost to a server that fails in every way, and the operator stays alive",
  { timeout: 720_000 },
  async ({ workload, tenant, onTestFinished }) => {
    const troubles = [
      [/ECONNREFUSED/, async () => ({ close() {} })],
      [/within 30 s|Greeting never received/, () => serveTcp(() => {})],
      [/closed|ECONNRESET/, () => serveTcp((socket) => socket.end("220 Hello, and goodbye\r\n"))],
      [/self.signed certificate/, () => serve({ certificate: certificateFor(HOST) })],
      [/535/, () => serve({ password: "another" })],
      [/451 Busy/, serve],
    ];
    await workload.start();
    for (const [error, start] of troubles) {
      const server = await start();
      await sleep(1000);
      const since = new Date().toISOString();
      if (server.faults) server.faults.message = "451 Busy";
      await workload.trigger("failing");
      await until(`a delivery to fail with ${error}`, async () =>
        (await logOf(await leader())).some((line) => line.time > since && error.test(line.error)),
      );
      await server.close();
    }
    await until(
      "the watchdog's time to pass",
      async () => Date.now() - Date.parse((await leaderPod()).status.startTime) > 170_000,
    );
    expect(await askLeader("/healthz")).toBe("");
    expect(await metric('cronward_notifications_undelivered{channel="mail"}')).toBeGreaterThan(troubles.length);
    const owing = await tenant.get("failing");
    expect(condition(owing, "Notified")).toMatchObject({ status: "False", reason: "Retrying" });

    const { mails, close } = await serve();
    onTestFinished(close);
    await workload.audit({
      mailbox: async (address) => mails.filter(({ recipients }) => recipients.includes(address)),
    });
    expect(mails.filter(({ encrypted }) => !encrypted)).toEqual([]);
    expect((await leaderPod()).status.containerStatuses[0].restartCount).toBe(0);
    expect(JSON.stringify([await logOf(await leader()), await tenant.events("failing"), owing])).not.toContain(
      PASSWORD,
    );
  },
);

test("a refusal for good is shown on the job and not tried again, and costs the other recipients nothing", async ({
  tenant,
  onTestFinished,
}) => {
  const [known, unknown] = [tenant.address("known"), tenant.address("unknown")];
  const asked = [];
  const { mails, faults, close } = await serve({
    onRcptTo: ({ address }, _session, done) => {
      asked.push(address);
      done(address === unknown ? Object.assign(new Error("No such user"), { responseCode: 550 }) : undefined);
    },
  });
  onTestFinished(close);
  async function refusalOf(name: string, email: string[]) {
    await tenant.create(name, { schedule: "manual", ...busybox("true"), email });
    await tenant.trigger(name);
    const job = await tenant.when(name, (job) => condition(job, "Notified") && !job.status.outbox?.length);
    return condition(job, "Notified");
  }

  expect(await refusalOf("one", [known, unknown])).toMatchObject({
    reason: "Refused",
    message: expect.stringMatching(`again: ${unknown}.*550 No such user`),
  });
  faults.message = "554 Looks like spam";
  expect(await refusalOf("all", [known])).toMatchObject({ reason: "Refused", message: expect.stringContaining("554") });
  await sleep(10_000);
  expect(asked).toEqual([known, unknown, known]);
  expect(mails).toMatchObject([{ recipients: [known] }]);
});

test("a mail that is under way at a shutdown is sent once, though its job is edited meanwhile", async ({
  tenant,
  onTestFinished,
}) => {
  const replies = [];
  const { close } = await serve({
    onData: (stream, _session, done) => stream.resume().on("end", () => replies.push(done)),
  });
  onTestFinished(close);
  await tenant.create("work", { schedule: "manual", ...busybox("true"), email: [tenant.address("all")] });
  await tenant.trigger("work");
  await until("the mail", async () => replies.length > 0);

  const leaving = await leader();
  await kubectl("-n", "cronward", "delete", "pod", leaving, "--wait=false");
  await until("the shutdown", async () => (await logOf(leaving)).some(({ msg }) => msg === "Stopping"));
  await tenant.annotate("work", { note: "edited" });
  replies[0]();

  await tenant.when("work", ({ status }) => !status.outbox?.length || replies.length > 1);
  expect(replies).toHaveLength(1);
});
