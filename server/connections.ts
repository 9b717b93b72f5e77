import type { ServerResponse } from "node:http";
import { MINUTE } from "../core/time.js";

/** A caller who stops reading must not keep a place for ever. */
export const SILENCE_MS = MINUTE;

/** An answer that waits in line behind another never closes if the connection breaks, so that is watched too. */
export function endOf(response: ServerResponse): Promise<void> {
  const { socket } = response.req;
  if (socket.destroyed) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      socket.off("close", end);
      resolve();
    };
    socket.once("close", end);
    response.once("close", end);
  });
}
