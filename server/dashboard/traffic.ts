import type { ServerResponse } from "node:http";
import type { Exchange } from "../../dashboard/http.js";
import { LOGIN_PATHS } from "../../dashboard/views.js";
import { Capacity } from "../capacity.js";
import { endOf } from "../connections.js";

const STREAM_PATH = "/api/updates";

/** The answers that one replica has under way. */
export class Traffic {
  private readonly streams = new Capacity("live pages", { total: 500, share: 16 });
  private readonly requests = new Capacity("requests", { total: 256, share: 32 });
  private readonly openStreams = new Set<ServerResponse>();
  private isEnding = false;

  /** Refuses what does not fit. */
  admit({ url, response }: Exchange, username: string): void {
    // Or whoever has copied a cookie could keep its owner from ending it.
    if (url.pathname === LOGIN_PATHS.signOut) return;
    const isStream = url.pathname === STREAM_PATH;
    const release = (isStream ? this.streams : this.requests).take(username);
    if (isStream) this.openStreams.add(response);
    void endOf(response).then(() => {
      release();
      this.openStreams.delete(response);
    });
    if (this.isEnding) this.endStreams();
  }

  /** Also those that are still to come. Each page then connects again, and finds another replica. */
  endStreams(): void {
    this.isEnding = true;
    for (const stream of this.openStreams) stream.destroy();
  }
}
