import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../harness/commands.js";
import { ROOT } from "../harness/paths.js";

/** Copies the checkout as it is now, without what Git ignores. */
export async function copyWorkingTree(folder: string): Promise<string> {
  const listing = await run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  const files = listing.split("\0").filter((file) => file !== "" && existsSync(join(ROOT, file)));
  for (const file of files) await cp(join(ROOT, file), join(folder, file));
  return folder;
}
