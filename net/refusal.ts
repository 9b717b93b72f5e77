/** An answer that is no success. The caller reads its message, so that holds nothing which they may not know. */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly code: 400 | 401 | 403 | 404 | 405 | 409 | 413 | 429 | 503 | 504,
    message: string,
  ) {
    super(message);
  }
}
