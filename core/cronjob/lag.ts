import { SECOND } from "../time.js";

/**
 * How long after a stored time Kubernetes' controllers may go on acting on what they had seen before it: 3 s for
 * them, 1 s for a write to arrive, and 1 s because times are stored in whole seconds.
 */
export const CONTROLLER_LAG = 5 * SECOND;

/** When many jobs are due at once, Kubernetes is slow with nothing wrong. A step that takes longer than this is a fault. */
export const STALLED_AFTER = 45 * SECOND;
