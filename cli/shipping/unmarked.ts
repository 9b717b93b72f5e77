// An earlier version of `apply` did not note a job's file on it. Its bundle can still tell.
import { basename } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import { BUNDLE_KEY } from "../../core/runner-contract.js";
import { ignoring } from "../../kube/api-error.js";
import { PATHS } from "../../kube/resources.js";
import type { Cluster } from "../cluster/cluster.js";
import { originNameOn, type Origin } from "./origin.js";
import type { Ownership } from "./ownership.js";
import type { StoredBundle } from "./prune.js";

/**
 * The strays that have left this file: they share a bundle with a job that is still in it, and that bundle was built
 * from a file of this name. The first alone would also hold for a job that has moved here from another file.
 */
export async function unmarkedDeparted(
  { client, namespace }: Cluster,
  { kept, strays }: Ownership,
  origin: Origin,
): Promise<ScheduledJob[]> {
  const departed: ScheduledJob[] = [];
  for (const name of new Set(kept.flatMap(({ spec }) => spec.bundle ?? []))) {
    const sharing = strays.filter((job) => job.spec.bundle === name && originNameOn(job) === undefined);
    if (sharing.length === 0) continue;
    const bundle = await client.get<StoredBundle>(PATHS.configMaps(namespace, name)).catch(ignoring(403, 404));
    const data = bundle?.binaryData?.[BUNDLE_KEY];
    if (data && entryOf(data) === basename(origin.name)) departed.push(...sharing);
  }
  return departed;
}

/** A source map lists a file after those that it imports, and last the line that imports the jobs file. */
function entryOf(bundleData: string): string | undefined {
  const code = brotliDecompressSync(Buffer.from(bundleData, "base64")).toString();
  const [, sourceMap] = /sourceMappingURL=data:application\/json;base64,(\S+)\s*$/.exec(code) ?? [];
  if (!sourceMap) return undefined;
  const { sources } = JSON.parse(Buffer.from(sourceMap, "base64").toString()) as { sources: string[] };
  return sources.findLast((source) => source !== "cronward-entry");
}
