// Temporary folders. All those of a run lie in one, which goes when the run ends.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The first process to ask makes it, and removes it as it exits. The processes that it starts inherit it. */
export function folderOfTheRun(): string {
  if (!process.env.TEST_RUN_FOLDER) {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "cronward-test-")));
    process.env.TEST_RUN_FOLDER = folder;
    process.once("exit", () => remove(folder));
  }
  return process.env.TEST_RUN_FOLDER;
}

export const newFolder = () => mkdtempSync(join(folderOfTheRun(), "folder-"));

/** A process that outlives its test may still write there, which is no reason to fail the run. */
function remove(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  } catch (error) {
    console.warn(`${folder} is left behind: ${error}`);
  }
}
