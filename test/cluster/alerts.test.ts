import { describe, expect } from "vitest";
import { CHANNEL_PORT } from "../harness/channels.js";
import { until } from "../support/api.js";
import { test } from "../support/fixture.js";
import { awaitMails } from "../support/mailpit.js";
import { startReceiver } from "../support/receiver.js";
import { ask } from "../support/reports.js";
import { busybox, condition, type Tenant } from "../support/tenant.js";

const exitsWithPayload = { schedule: "manual", ...busybox("echo '<!channel>'; exit $CRONWARD_PAYLOAD") };

async function runWith(tenant: Tenant, ...exitCodes: number[]) {
  for (const code of exitCodes) await ask(tenant, "trigger", "work", "--wait", `--payload=${code}`);
}

describe.concurrent("alerts", () => {
  test("wait for a streak, do not repeat, and tell of the recovery", async ({ tenant }) => {
    const address = tenant.address("failures");
    const alerts = { afterFailures: 2, repeatSeconds: 3600, onRecovery: true };
    await tenant.create("work", { ...exitsWithPayload, emailOnFailure: [address], alerts });
    await runWith(tenant, 1, 2, 3, 0);
    expect(await awaitMails(address, 2)).toMatchObject([
      { Text: expect.stringMatching(/Exit code:\s+2/) },
      { Subject: expect.stringContaining("work: Recovered") },
    ]);
  });

  test("reach each channel in order, after its outage and past a dead one", async ({ tenant, onTestFinished }) => {
    let isChatDown = true;
    const answer = (path: string) => (path === "/silent-hook" ? undefined : path === "/chat" && isChatDown ? 503 : 200);
    const { posts, close } = await startReceiver({ host: process.env.TEST_HOST, port: CHANNEL_PORT, answer });
    onTestFinished(close);
    const taken = (channel: string, count: number) =>
      until(`${count} posts to ${channel}`, () => {
        const found = posts.filter(({ path, status }) => path.startsWith(channel) && status === 200);
        return found.length >= count && found;
      });
    await tenant.create("work", {
      ...exitsWithPayload,
      alerts: { channels: ["silent-hook", "chat", "hook", "monitor"] },
    });
    await runWith(tenant, 3, 0);

    expect((await taken("/hook", 2)).map(({ body }) => JSON.parse(body))).toMatchObject([
      { type: "run.failed", run: { exitCode: 3 }, log: "<!channel>\n" },
      { type: "run.succeeded" },
    ]);
    const check = `/monitor/${tenant.namespace}/work`;
    expect((await taken("/monitor", 2)).map(({ path }) => path)).toEqual([`${check}/fail`, check]);
    expect(condition(await tenant.get("work"), "Notified")).toMatchObject({ reason: "Retrying" });

    isChatDown = false;
    expect(await taken("/chat", 1)).toMatchObject([{ body: expect.stringContaining("Failed (ExitCode)") }]);
    const job = await tenant.when("work", (job) => job.status.outbox.length === 1);
    expect(JSON.stringify([job.status, await tenant.events("work")])).not.toContain(`:${CHANNEL_PORT}`);
  });

  test.for(["unheard-of", "private"])("refuse the channel %s", async (channel, { tenant }) => {
    const job = await tenant.create("work", { ...exitsWithPayload, alerts: { channels: [channel] } });
    expect(condition(job)).toMatchObject({
      status: "False",
      message: expect.stringMatching(/alerts.channels.*chat, hook/),
    });
  });
});
