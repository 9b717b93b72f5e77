import { afterEach, expect, test, vi } from "vitest";
import { ask, Refused } from "../../../dashboard/page/requests.js";

afterEach(() => void vi.unstubAllGlobals());

const answering = (status: number, text: string, type: string) => async () =>
  new Response(text, { status, headers: { "content-type": `${type}; charset=utf-8` } });

test.for([
  ["You may not.", true, answering(403, "You may not.\n", "text/plain")],
  ["Still listing.", false, answering(503, "Still listing.\n", "text/plain")],
  ["A proxy in front of the dashboard answers 502.", false, answering(502, "<h1>Bad Gateway</h1>", "text/html")],
  ["The dashboard does not answer. The browser says: Failed.", false, () => Promise.reject(new TypeError("Failed"))],
])("a request fails with %j, and that it would again is %s", async ([message, isFinal, fetch]) => {
  vi.stubGlobal("fetch", fetch);
  const error = await ask("/api/day").catch((error) => error);
  expect([error.message, error instanceof Refused]).toEqual([message, isFinal]);
});
