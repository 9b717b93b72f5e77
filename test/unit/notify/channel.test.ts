import { createHmac } from "node:crypto";
import { afterAll, expect, test, vi } from "vitest";
import { openChannel } from "../../../notify/channel.js";
import { waitOf } from "../../../notify/post.js";
import { startReceiver } from "../../support/receiver.js";
import { secretWith } from "../../support/secret.js";

const { url, posts, close } = await startReceiver();
afterAll(close);

const run = { scheduledTime: "2027-06-01T12:00:00Z", trigger: "Schedule", verdict: "Failed", reason: "ExitCode" };
const report = {
  job: { namespace: "shop", name: "backup" },
  notification: { id: "abc", to: ["ops"], run },
  log: "<!channel> *hi*",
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
  expect(blocks.at(-1).elements[0].elements).toEqual([{ type: "text", text: report.log }]);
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
