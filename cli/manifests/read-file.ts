import { createReadStream } from "node:fs";
import { InputError, messageOf } from "../../core/errors.js";

const TEXT_LIMIT = { megabytes: 32, advice: "Split it into smaller files." };

export function displayName(file: string): string {
  return file === "-" ? "stdin" : file;
}

/** A user's file, or standard input for `-`, as UTF-8 text without a byte-order mark. */
export async function readUserFile(file: string): Promise<string> {
  const bytes = await readUserBytes(file, TEXT_LIMIT);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`Cannot read ${displayName(file)}: it is not UTF-8. Save it as UTF-8.`);
  }
}

/** Stops reading as soon as the file is over the limit. */
export async function readUserBytes(file: string, limit: { megabytes: number; advice: string }): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (file === "-" ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > limit.megabytes * 2 ** 20) throw new Error(`it is over ${limit.megabytes} MB. ${limit.advice}`);
      chunks.push(chunk);
    }
  } catch (error) {
    throw new InputError(`Cannot read ${displayName(file)}: ${messageOf(error)}`);
  }
  return Buffer.concat(chunks);
}
