/** A mistake in what the user gave us. The message names the cause and the fix; trying again does not help. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** Returns a complaint about the input instead of throwing it. */
export function attempt<T>(read: () => T): T | InputError {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** Runs `read`, and puts the name of the field in front of any complaint about it. */
export function inField<T>(field: string, read: () => T): T {
  const result = attempt(read);
  if (result instanceof InputError) throw new InputError(`${field}: ${result.message}`);
  return result;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
