import { createInterface } from "node:readline";
import { api } from "./api.js";
import { PATIENCE_MS } from "./patience.js";

/** Each object as it is, and then at each change: for a test that must act within milliseconds. */
export async function* watch(path: string, seconds = PATIENCE_MS / 1000) {
  // The API server may end a watch early.
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline;) {
    const query = { watch: true, resourceVersion: 0, timeoutSeconds: Math.ceil((deadline - Date.now()) / 1000) };
    const stream = await api.open("GET", path, { query, silenceMs: 0 });
    try {
      for await (const line of createInterface({ input: stream })) {
        const { type, object } = JSON.parse(line);
        if (type === "ERROR") throw new Error(object.message);
        yield object;
      }
    } finally {
      stream.destroy();
    }
  }
  throw new Error(`Watched ${path} for ${seconds} s`);
}
