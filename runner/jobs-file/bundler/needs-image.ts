import { InputError } from "../../../core/errors.js";

/** The code needs something that only an image can hold. */
export class NeedsImageError extends InputError {}
