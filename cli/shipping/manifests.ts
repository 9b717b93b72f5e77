import { ANNOTATIONS_LIMIT_BYTES } from "../manifests/metadata.js";
import type { OutputOptions } from "../options.js";
import { printObjects, tell } from "../output.js";
import { notesOn, readContents } from "./contents.js";
import { prepareRelease, type ReleaseOptions } from "./release.js";

export async function manifests(options: ReleaseOptions & OutputOptions): Promise<void> {
  const contents = await readContents(options.jobs);
  for (const note of notesOn(contents)) tell(note);
  const { bundle, calendars, scheduledJobs } = await prepareRelease(contents, options);
  // A client-side apply copies the whole object into an annotation.
  if (bundle && JSON.stringify(bundle).length > ANNOTATIONS_LIMIT_BYTES - 1024) {
    tell("Warning: this bundle is too large for a client-side apply. Use kubectl apply --server-side.");
  }
  printObjects([...(bundle ? [bundle] : []), ...calendars, ...scheduledJobs], options.output);
}
