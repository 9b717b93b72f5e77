import { readFileSync } from "node:fs";
import { InputError, messageOf } from "../../core/errors.js";

/** The first line of what we build. It tells a built file from source, whatever the file is called. */
export const HEADER = { bundle: "// cronward bundle", image: "// cronward image build" } as const;

/** Only local mode takes such a file for its jobs. */
export const MANIFESTS = /\.(ya?ml|json)$/i;

export type JobsFileFormat = "compressed" | keyof typeof HEADER | "source";

export function formatOf(path: string): JobsFileFormat {
  const content = readJobsFile(path);
  if (path.endsWith(".br")) return "compressed";
  if (MANIFESTS.test(path)) {
    throw new InputError(`${path} is not code; give its ScheduledJobs to kubectl apply, or to cronward local`);
  }
  const start = content.toString("utf8", 0, HEADER.image.length);
  if (start.startsWith(HEADER.bundle)) return "bundle";
  return start === HEADER.image ? "image" : "source";
}

export function readJobsFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === "ENOENT";
    throw new InputError(
      isMissing ? `there is no jobs file at ${path}; name one with --jobs` : `cannot read ${path}: ${messageOf(error)}`,
    );
  }
}
