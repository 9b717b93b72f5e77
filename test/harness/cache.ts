import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CACHE } from "./paths.js";

/** Gives a folder of the cache. Unless an earlier call has finished it, `create` makes it from nothing. */
export async function cached(name: string, create: (folder: string) => Promise<void>): Promise<string> {
  const folder = join(CACHE, name);
  const complete = join(folder, ".complete");
  if (!existsSync(complete)) {
    await rm(folder, { recursive: true, force: true });
    await create(folder);
    await writeFile(complete, "");
  }
  return folder;
}
