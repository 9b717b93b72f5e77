import { SECOND } from "../time.js";

/**
 * How long after a stored time Kubernetes' controllers may go on acting on what they had seen before it: 3 s for
 * them, 1 s for a write to arrive, and 1 s because times are stored in whole seconds.
 */
export const CONTROLLER_LAG = 5 * SECOND;

/** In a crowded minute Kubernetes is late with no cause. A step that takes it this long is a fault all the same. */
export const STALLED_AFTER = 45 * SECOND;
