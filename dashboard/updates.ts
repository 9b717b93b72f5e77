// The live stream of one viewer.
import type { ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { keyOf } from "../kube/resources.js";
import type { Feed } from "./feed.js";
import { sightOf, type Sight } from "./sight.js";
import type { Source } from "./source.js";
import type { Viewer } from "./viewer.js";
import type { JobSummary, Trouble, Update } from "./views.js";

/** A reader that falls behind is sent nothing more until it has caught up, and then one update for all that it missed. */
export async function streamUpdates(response: ServerResponse, updates: AsyncIterable<Update>): Promise<void> {
  // The second keeps nginx from holding the messages back.
  response.writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" });
  async function* asEvents(): AsyncGenerator<string> {
    for await (const update of updates) yield `data: ${JSON.stringify(update)}\n\n`;
  }
  await pipeline(asEvents, response).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== "ERR_STREAM_PREMATURE_CLOSE") throw error;
  });
}

/** The viewer's rights are asked for each update, so one that is taken away takes its jobs off the page. */
export async function* updatesFor(source: Source, feed: Feed, viewer: Viewer): AsyncGenerator<Update> {
  let sent: Set<JobSummary> | undefined;
  let last: Omit<Sight, "jobs"> = { pauses: [], isPartial: true };
  let trouble: Trouble | undefined;
  while (viewer.isLoggedIn()) {
    const news = feed.news();
    const sight = await sightOf(feed, viewer).catch((error: unknown) => {
      trouble = { kind: "lost", since: trouble?.since ?? feed.watch.now(), message: source.explain(error) };
    });
    const shared = { ...feed.surroundings, now: feed.watch.now(), context: source.context };
    if (sight) {
      const { jobs, ...seen } = sight;
      const current = new Set(jobs.map((job) => feed.summaryOf(job)));
      yield { ...shared, ...feed.watch.state(), ...seen, ...difference(sent, current) };
      sent = current;
      last = seen;
      trouble = undefined;
    } else {
      // Their rights are unknown, so they learn nothing new.
      yield { ...shared, ...last, trouble, isLoaded: Boolean(sent), isWhole: false, changed: [], removed: [] };
    }
    await news;
  }
}

function difference(
  sent: Set<JobSummary> | undefined,
  current: Set<JobSummary>,
): Pick<Update, "isWhole" | "changed" | "removed"> {
  const changed = [...current].filter((summary) => !sent?.has(summary));
  const replaced = new Set(changed.map(keyOf));
  const gone = [...(sent ?? [])].filter((summary) => !current.has(summary) && !replaced.has(keyOf(summary)));
  return { isWhole: !sent, changed, removed: gone.map(({ namespace, name }) => ({ namespace, name })) };
}
