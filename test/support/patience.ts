/**
 * How long a cluster test waits for something whose time it does not test. Nothing shorter may span the run of a
 * program: while the side-by-side tests crowd the machine, the CLI can take half a minute to start.
 */
export const PATIENCE_MS = 240_000;

/** How often it looks meanwhile. Tests that have the machine to themselves can afford to look more often. */
export const POLL_MS = Number(process.env.POLL_MS ?? 1000);
