import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InputError, messageOf } from "../../core/errors.js";
import { BUNDLE_KEY } from "../../core/runner-contract.js";
import { buildBundle, NeedsImageError, type Bundle } from "../../runner/jobs-file/bundle.js";
import { describeExports } from "../../runner/jobs-file/describe.js";
import { tell } from "../output.js";

/** The most that a ConfigMap holds. */
const LIMIT_BYTES = 1024 * 1024;

export const BUNDLE_FILE = "jobs.bundle.mjs";

const WAY_WITH_AN_IMAGE = `Ship these jobs in an image instead, with this Dockerfile:

  FROM REGISTRY/cronward-runner:VERSION
  COPY . .
  ENV CRONWARD_JOBS=/app/${BUNDLE_FILE}

Its node_modules must be installed for the image's platform. Then:

  cronward build --for-image
  docker build -t IMAGE . && docker push IMAGE
  cronward apply --image IMAGE`;

export const kilobytes = (bytes: number): string => `${Math.ceil(bytes / 1024)} KB`;

/** A bundle that a ConfigMap can carry. */
export async function shippableBundle(jobsFile: string): Promise<{ code: string; compressed: Buffer }> {
  const bundle = await buildBundle(jobsFile).catch((error: unknown) => {
    throw error instanceof NeedsImageError ? needsImage(error.message) : error;
  });
  tellWarnings(bundle);
  const bytes = bundle.compressed.length;
  if (bytes > LIMIT_BYTES)
    throw needsImage(`The bundle is ${kilobytes(bytes)} compressed, and a ConfigMap holds ${kilobytes(LIMIT_BYTES)}.`);
  await tryLoading(bundle.compressed);
  return bundle;
}

export async function imageBuild(jobsFile: string, outfile: string): Promise<Bundle> {
  const bundle = await buildBundle(jobsFile, { forImage: true, outfile });
  tellWarnings(bundle);
  return bundle;
}

function tellWarnings({ warnings }: Bundle): void {
  for (const warning of warnings) tell(`Warning: ${warning}`);
}

/** From an empty folder, as in a pod. One that cannot load there would fail every job of the file. */
async function tryLoading(compressed: Buffer): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "cronward-"));
  const file = join(folder, BUNDLE_KEY);
  try {
    await writeFile(file, compressed);
    await describeExports(file);
  } catch (error) {
    throw needsImage(messageOf(error).replaceAll(file, "The bundle"));
  } finally {
    await rm(folder, { recursive: true });
  }
}

function needsImage(cause: string): InputError {
  return new InputError(`${cause}\n\n${WAY_WITH_AN_IMAGE}`);
}
