import { expect, test, vi } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../core/time.js";
import { livenessOf } from "../../../dashboard/page/header.js";
import { NOTHING_YET, withBreak, withUpdate } from "../../../dashboard/page/live.js";
import { NOON } from "../../support/objects.js";

// The page reads its token from the URL as it loads.
vi.hoisted(() => vi.stubGlobal("location", new URL("http://127.0.0.1/")));

const job = (name: string) => ({ namespace: "shop", name });
const update = (now: number, more = {}) => ({ now, isLoaded: true, changed: [], removed: [], ...more });
const loaded = withUpdate(NOTHING_YET, update(NOON, { isWhole: true, changed: [job("a"), job("b")] }));

test("an update changes and removes jobs, and a whole one replaces them", () => {
  const namesAfter = (more) => [...withUpdate(loaded, update(NOON, more)).jobs.keys()];
  expect(namesAfter({ changed: [job("c")], removed: [job("a")] })).toEqual(["shop/b", "shop/c"]);
  expect(namesAfter({ isWhole: true, changed: [job("c")] })).toEqual(["shop/c"]);
  expect(namesAfter({ isWhole: true })).toEqual([]);
});

test("a heartbeat moves the clock and leaves the jobs alone, and a burst of updates does not move it", () => {
  const next = withUpdate(loaded, update(NOON + 4 * SECOND));
  expect(next.jobs).toBe(loaded.jobs);
  expect(next.now).toBe(NOON + 4 * SECOND);
  expect(withUpdate(next, update(NOON + 5 * SECOND)).now).toBe(next.now);
  expect(withUpdate(next, update(NOON - HOUR)).now).toBe(NOON - HOUR);
});

test.for([
  [{ state: "lost", why: "" }, "stale"],
  [{ state: "connecting" }, "connecting"],
])("while the connection is %j the clock stands still, and the page is %s", ([connection, liveness]) => {
  const broken = withBreak(withBreak(loaded, connection), connection);
  expect(broken).toMatchObject({ now: NOON, staleSince: NOON, jobs: loaded.jobs });
  expect(livenessOf(broken)).toBe(liveness);
  const mended = withUpdate(broken, update(NOON + HOUR, { isWhole: true }));
  expect([mended.staleSince, livenessOf(mended)]).toEqual([undefined, "live"]);
});

test("while the server has lost the cluster, the jobs are as old as the last good update", () => {
  const trouble = { kind: "lost", since: NOON + HOUR };
  const lost = withUpdate(loaded, update(NOON + HOUR, { trouble }));
  expect(withUpdate(lost, update(NOON + 2 * HOUR, { trouble })).staleSince).toBe(NOON);
  expect(withUpdate(NOTHING_YET, update(NOON + HOUR + MINUTE, { trouble })).staleSince).toBe(trouble.since);
  expect(livenessOf(lost)).toBe("stale");
});

test("a login that has ended takes everything off the page", () => {
  const connection = { state: "refused", why: "It has expired." };
  expect(withBreak({ ...loaded, context: "prod", pauses: [{}] }, connection)).toEqual({ ...NOTHING_YET, connection });
});
