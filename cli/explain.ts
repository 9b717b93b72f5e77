import { messageOf } from "../core/errors.js";

/** One message for the user. Only a fault of our own code comes with its stack. */
export function explain(error: unknown): string {
  const isOurFault = error instanceof TypeError || error instanceof ReferenceError || error instanceof RangeError;
  return isOurFault ? (error.stack ?? error.message) : messageOf(error);
}
