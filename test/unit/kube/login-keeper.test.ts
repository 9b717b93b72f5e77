import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { LoginKeeper } from "../../../kube/login/keeper.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Asks once a second, as an open dashboard does. */
async function askFor(seconds: number, keeper: LoginKeeper, isAccepted: boolean) {
  for (let second = 0; second < seconds; second++) {
    await keeper.current().then(
      (login) => keeper.judge(login, isAccepted),
      () => {},
    );
    vi.advanceTimersByTime(1000);
  }
}

test("a login is shared, and kept until it expires", async () => {
  const logIn = vi.fn(async () => ({ expiresAt: Date.now() + 60_000 }));
  const keeper = new LoginKeeper(logIn);
  await Promise.all([keeper.current(), keeper.current()]);
  await askFor(60, keeper, true);
  expect(logIn).toHaveBeenCalledTimes(1);
  await askFor(1, keeper, true);
  expect(logIn).toHaveBeenCalledTimes(2);
});

test("one that is turned down is renewed at once, and once for all who used it", async () => {
  const keeper = new LoginKeeper(async () => ({}));
  for (let round = 0; round < 3; round++) {
    const old = await keeper.current();
    keeper.judge(old, false);
    const renewing = keeper.current();
    keeper.judge(old, false);
    expect(await keeper.current()).toBe(await renewing);
    expect(await renewing).not.toBe(old);
    keeper.judge(await renewing, true);
  }
});

test.for([
  ["is turned down", async () => ({})],
  ["fails", () => Promise.reject(new Error("No browser"))],
])("one that always %s is tried about once a minute, and a fresh one is taken up", async ([, attempt]) => {
  const logIn = vi.fn(attempt);
  const keeper = new LoginKeeper(logIn);
  await askFor(600, keeper, false);
  expect(logIn.mock.calls.length).toBeLessThan(25);

  const fresh = {};
  logIn.mockImplementation(async () => fresh);
  await askFor(90, keeper, true);
  expect(await keeper.current()).toBe(fresh);
});
