import { expect, test } from "vitest";
import { Store } from "../../../kube/store.js";
import { Digests } from "../../../operator/delivery/digests.js";
import { Parcels } from "../../../operator/delivery/parcels.js";
import { stored } from "../../support/objects.js";

const HOUR = 3_600_000;

/** One mail an hour, which has been sent. The address "full" never takes a digest. */
function overItsRate() {
  const [jobs, sent] = [new Store(), []];
  const parcels = new Parcels(jobs, () => {});
  const digests = new Digests({ mails: 1, seconds: 3600 }, parcels, async ({ to, notifications }) => {
    const delivered = to.filter((address) => address !== "full");
    sent.push(...delivered.map((address) => `${address}: ${notifications.length}`));
    return { delivered, refused: [] };
  });
  function owe(now: number, ...to: string[]) {
    const metadata = stored(`job-${jobs.all().length}`);
    jobs.written({ metadata, spec: {}, status: { ledger: { uid: metadata.uid }, outbox: [{ id: "1", to }] } });
    digests.holds(parcels.find(`shop/${metadata.name} 1`), now);
  }
  owe(0, "first");
  return { owe, sent, send: (now: number) => digests.send("shop", now) };
}

test("a reader gets one digest, however the address is spelt", async () => {
  const { owe, sent, send } = overItsRate();
  for (const address of ["ann", "Ann", "ANN"]) owe(0, address);
  expect(await send(HOUR - 1)).toBe(1);
  expect(await send(HOUR)).toBeUndefined();
  expect(sent).toEqual(["ANN: 3"]);
});

test("one reader's retries bring the others nothing early", async () => {
  const { owe, sent, send } = overItsRate();
  for (const now of [0, HOUR, HOUR + 1, HOUR + 2, 2 * HOUR]) {
    await send(now).catch(() => {});
    owe(now, "ann", "full");
  }
  expect(sent).toEqual(["ann: 1", "ann: 2"]);
});

test("beyond ten digests, the rest wait another period", async () => {
  const { owe, sent, send } = overItsRate();
  for (let tag = 0; tag < 15; tag++) owe(0, `ann+${tag}`);
  expect([await send(HOUR), sent.length]).toEqual([HOUR, 10]);
  expect([await send(2 * HOUR), sent.length]).toEqual([undefined, 15]);
});
