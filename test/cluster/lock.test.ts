import { describe, expect } from "vitest";
import { at, comingTick, until } from "../support/api.js";
import { busybox } from "../support/tenant.js";
import { test } from "../support/fixture.js";

async function twoStarts(tenant, lock: boolean) {
  const tick = comingTick();
  await tenant.create("slow", { schedule: at(tick, tick + 60_000, tick + 120_000), ...busybox("sleep 85"), lock });
  await until("two starts", async () => (await tenant.spans("slow")).length >= 2, 330);
  return tenant.spans("slow");
}

describe.concurrent("a slow job", () => {
  test("never overlaps itself when it is locked", async ({ tenant }) => {
    const [first, second] = await twoStarts(tenant, true);
    expect(second.start).toBeGreaterThanOrEqual(first.end);
    expect((await tenant.cronJob("slow")).spec.concurrencyPolicy).toBe("Forbid");
  });

  test("overlaps itself when it is not", async ({ tenant }) => {
    const [first, second] = await twoStarts(tenant, false);
    expect(second.start).toBeLessThan(first.end);
  });
});
