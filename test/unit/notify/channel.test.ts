import { createHmac } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { openChannel } from "../../../notify/channel.js";
import { startReceiver } from "../../support/receiver.js";

const { url, posts, close } = await startReceiver();
afterAll(close);

const run = { scheduledTime: "2027-06-01T12:00:00Z", trigger: "Schedule", verdict: "Failed", reason: "ExitCode" };
const report = {
  job: { namespace: "shop", name: "backup" },
  notification: { id: "abc", to: ["ops"], run },
  log: "<!channel> *hi*",
};
const send = (settings) => openChannel("ops", settings).send(report);

test.for([
  ["plain", "plain"],
  [`whsec_${btoa("secret bytes")}`, "secret bytes"],
])("a webhook is signed with the key %s", async ([signingKey, bytes]) => {
  expect(await send({ type: "webhook", url, signingKey })).toEqual({ delivered: ["ops"], refused: [] });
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
