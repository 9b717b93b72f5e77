import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { WorkQueue } from "../../../kube/queue.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function startQueue(work) {
  const started = [];
  const queue = new WorkQueue({
    concurrency: 2,
    retry: { firstMs: 1000, longestMs: 8000 },
    work: (key) => (started.push(key), work(key)),
    onError: () => {},
  });
  queue.start();
  return { queue, started };
}

const takesASecond = () => new Promise((resolve) => setTimeout(resolve, 1000));

test("it bounds concurrency, merges duplicates, and runs a key again that changed meanwhile", async () => {
  const { queue, started } = startQueue(takesASecond);
  for (const key of ["a", "b", "c", "c", "a", "a"]) queue.add(key);
  await vi.advanceTimersByTimeAsync(999);
  expect(started).toEqual(["a", "b"]);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(started).toEqual(["a", "b", "c", "a"]);
});

test("a key comes back when it asked to", async () => {
  const { queue, started } = startQueue(async () => 5000);
  queue.add("a");
  await vi.advanceTimersByTimeAsync(4999);
  expect(started).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(2);
  expect(started).toHaveLength(2);
});

test("a failing key backs off, and holds up no other", async () => {
  const { queue, started } = startQueue(async (key) => (key === "bad" ? Promise.reject(new Error()) : undefined));
  queue.add("bad");
  queue.add("good");
  await vi.advanceTimersByTimeAsync(7001);
  expect(started).toEqual(["bad", "good", "bad", "bad", "bad"]);
});

test("a higher priority goes first, and a key that waits can be moved up but not down", async () => {
  const started = [];
  const work = async (key) => void started.push(key);
  const queue = new WorkQueue({
    concurrency: 1,
    priorities: 3,
    retry: { firstMs: 1, longestMs: 1 },
    work,
    onError() {},
  });
  for (const key of ["a", "b", "c"]) queue.add(key, 2);
  queue.add("c", 1);
  queue.add("d", 0);
  queue.add("d", 2);
  expect(queue.depths).toEqual([1, 1, 2]);
  queue.start();
  await vi.advanceTimersByTimeAsync(1);
  expect(started).toEqual(["d", "c", "a", "b"]);
});
