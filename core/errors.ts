/** A mistake in what the user gave us. The message names the cause and the fix; trying again does not help. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** Runs `read`, and puts the name of the field in front of any complaint about it. */
export function inField<T>(field: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${field}: ${error.message}`) : error;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
