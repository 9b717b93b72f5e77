import { setImmediate as settle } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { SECOND } from "../../../../core/time.js";
import { Rights } from "../../../../server/dashboard/rights.js";

const [ANN, BOB] = ["ann", "bob"].map((username) => ({ username, groups: ["shop"] }));

function start() {
  const [clock, allows, onTrouble] = [{ now: 0 }, vi.fn(async () => true), vi.fn()];
  const rights = new Rights({ allows }, onTrouble, () => clock.now);
  return { clock, allows, onTrouble, rights, may: rights.of(ANN) };
}

test("each right is reviewed as kubectl would need it", async () => {
  const { may, allows } = start();
  await Promise.all([may("list"), may("logs", "shop"), may("patch", "shop", "backup")]);
  expect(allows.mock.calls).toEqual([
    [ANN, { verb: "list", group: "cronward.dev", resource: "scheduledjobs" }],
    [ANN, { verb: "get", group: "", resource: "pods", subresource: "log", namespace: "shop" }],
    [ANN, { verb: "patch", group: "cronward.dev", resource: "scheduledjobs", namespace: "shop", name: "backup" }],
  ]);
});

test("one review serves all of a person's requests, and nobody with another name or other groups", async () => {
  const { rights, may, allows } = start();
  await Promise.all([may("list", "shop"), rights.of({ ...ANN })("list", "shop")]);
  await may("list", "shop");
  expect(allows).toHaveBeenCalledTimes(1);
  allows.mockResolvedValue(false);
  for (const other of [BOB, { ...ANN, groups: [] }]) expect(await rights.of(other)("list", "shop")).toBe(false);
});

test("a right that is taken away is gone after 20 s, and sooner for a stream, which does not wait", async () => {
  const { may, allows, clock } = start();
  await Promise.all([may("list", "shop"), may("logs", "shop")]);
  allows.mockResolvedValue(false);
  clock.now = 10 * SECOND;
  expect(await may("list", "shop")).toBe(true);
  await settle();
  expect(await may("list", "shop")).toBe(false);
  clock.now = 20 * SECOND;
  expect(await may("logs", "shop")).toBe(false);
});

test("a right that is given works within a minute", async () => {
  const { may, allows, clock } = start();
  allows.mockResolvedValueOnce(false);
  await may("list", "shop");
  clock.now = 29 * SECOND;
  expect(await may("list", "shop")).toBe(false);
  clock.now = 60 * SECOND;
  expect(await may("list", "shop")).toBe(true);
});

test("a review that fails prolongs no right, and is not remembered", async () => {
  const { may, allows, clock, onTrouble } = start();
  await may("list");
  const outage = new Error("Cannot reach the cluster");
  allows.mockRejectedValue(outage);
  clock.now = 19 * SECOND;
  expect(await may("list")).toBe(true);
  await settle();
  expect(onTrouble).toHaveBeenCalledWith(outage);
  clock.now = 20 * SECOND;
  await expect(may("list")).rejects.toBe(outage);
  allows.mockResolvedValue(true);
  expect(await may("list")).toBe(true);
});

test("a slow answer is as old as its question", async () => {
  const { may, allows, clock } = start();
  allows.mockResolvedValue(false).mockImplementationOnce(async () => Boolean((clock.now += 20 * SECOND)));
  expect([await may("list"), await may("list")]).toEqual([true, false]);
});

test("16 reviews go on at once, and one person's many do not hold up another's", async () => {
  const { rights, may, allows } = start();
  const unanswered = [];
  allows.mockImplementation(() => new Promise((answer) => unanswered.push(answer)));
  const many = Array.from({ length: 100 }, (_, index) => may("list", `team-${index}`));
  const one = rights.of(BOB)("list");
  await settle();
  expect(unanswered).toHaveLength(16);
  while (unanswered.length > 0) await settle(unanswered.shift()(true));
  expect(await Promise.all([...many, one])).toEqual(Array(101).fill(true));
  expect(allows.mock.calls.findIndex(([user]) => user === BOB)).toBe(17);
});

test("a name that Kubernetes would not have is refused without a review", async () => {
  const { may, allows } = start();
  expect([await may("list", "a".repeat(300)), await may("list", ""), await may("patch", "shop", "*")]).not.toContain(
    true,
  );
  expect(allows).not.toHaveBeenCalled();
});
