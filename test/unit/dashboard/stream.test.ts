// The page's end of the live stream, with a scripted fetch and fake timers.
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { followUpdates, RETRY_MS, SILENCE_MS } from "../../../dashboard/page/stream.js";
import { HEARTBEAT_MS } from "../../../dashboard/views.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers().unstubAllGlobals());

const pass = (milliseconds = 0) => vi.advanceTimersByTimeAsync(milliseconds);

/** Each request hangs until the test answers it. As in a browser, an abort fails the request and its body. */
function follow() {
  const [requests, heard, following] = [[], [], new AbortController()];
  vi.stubGlobal("fetch", (_, { signal }) => {
    return new Promise((answer, fail) => {
      signal.addEventListener("abort", () => fail(signal.reason));
      function stream() {
        let body;
        answer(new Response(new ReadableStream({ start: (controller) => void (body = controller) })));
        signal.addEventListener("abort", () => body.error(signal.reason));
        return { send: (bytes) => body.enqueue(Buffer.from(bytes)), end: () => body.close() };
      }
      requests.push({ answer, fail, stream, signal });
    });
  });
  const hear = (news) => void heard.push(news);
  void followUpdates("/api/updates", { onUpdate: hear, onBreak: hear }, following.signal);
  return { requests, heard, following };
}

const SILENT = { state: "lost", why: "The link to it has gone silent." };

test("a stream that falls silent is lost within 12 s, and is opened anew", async () => {
  const { requests, heard } = follow();
  const { send } = requests[0].stream();
  for (const now of [1, 2, 3, 4]) {
    await pass(HEARTBEAT_MS);
    send(`data: {"now":${now}}\n\n`);
  }
  await pass(SILENCE_MS - 1);
  expect(heard).toEqual([1, 2, 3, 4].map((now) => ({ now })));
  await pass(1);
  expect(heard.at(-1)).toEqual(SILENT);
  expect(SILENCE_MS).toBeLessThan(12_000);
  expect(requests[0].signal.aborted).toBe(true);

  await pass(RETRY_MS);
  requests[1].stream().send('data: {"now":5}\n\n');
  await pass();
  expect(heard.at(-1)).toEqual({ now: 5 });
});

test("it keeps trying through a request that hangs, a proxy's 502, a refused connection and a page that is no stream", async () => {
  const { requests, heard } = follow();
  await pass(SILENCE_MS + RETRY_MS);
  requests[1].answer(new Response("<h1>Bad Gateway</h1>", { status: 502, headers: { "content-type": "text/html" } }));
  await pass(RETRY_MS);
  requests[2].fail(new TypeError("Failed to fetch"));
  await pass(RETRY_MS);
  requests[3].answer(new Response("<h1>Welcome to the hotel</h1>\n"));
  await pass(RETRY_MS);
  expect(heard).toEqual([
    SILENT,
    { state: "lost", why: "A proxy in front of the dashboard answers 502." },
    { state: "lost", why: "The browser says: Failed to fetch." },
    { state: "lost", why: "It has sent nothing." },
  ]);
  expect(requests).toHaveLength(5);
});

test("a message that trickles in is waited for, and may be cut anywhere", async () => {
  const { requests, heard } = follow();
  const { send } = requests[0].stream();
  for (const byte of Buffer.from('data: {"context":"Zürich"}\n\n')) {
    send([byte]);
    await pass(SILENCE_MS - 1);
  }
  send('data: {"now":1}\n\ndata: {"now":2}\n\n');
  await pass();
  expect(heard).toEqual([{ context: "Zürich" }, { now: 1 }, { now: 2 }]);
});

test("a stream that ends is opened anew without alarm, and a 401 is the end", async () => {
  const { requests, heard } = follow();
  const { send, end } = requests[0].stream();
  send("data: {}\n\n");
  end();
  await pass(RETRY_MS);
  requests[1].answer(new Response("Your login has expired.\n", { status: 401 }));
  await pass(10 * SILENCE_MS);
  expect(heard).toEqual([{}, { state: "connecting" }, { state: "refused", why: "Your login has expired." }]);
  expect(requests).toHaveLength(2);
});

test("a tab that gives its stream up hears no more", async () => {
  const { requests, heard, following } = follow();
  requests[0].stream();
  await pass();
  following.abort();
  await pass(10 * SILENCE_MS);
  expect([requests.length, heard]).toEqual([1, []]);
});
