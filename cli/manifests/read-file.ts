import { createReadStream } from "node:fs";
import { InputError, messageOf } from "../../core/errors.js";

const LIMIT_BYTES = 32 * 1024 * 1024;

export function displayName(file: string): string {
  return file === "-" ? "stdin" : file;
}

/** A user's file, or standard input for `-`, as UTF-8 text without a byte-order mark. */
export async function readUserFile(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of (file === "-" ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > LIMIT_BYTES) throw new Error("it is over 32 MB. Split it into smaller files.");
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    const cause = error instanceof TypeError ? "it is not UTF-8. Save it as UTF-8." : messageOf(error);
    throw new InputError(`Cannot read ${displayName(file)}: ${cause}`);
  }
}
