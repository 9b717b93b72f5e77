import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { buildBundle } from "../../runner/jobs-file/bundle.js";
import { describeJobsFile } from "../../runner/jobs-file/describe.js";
import { print } from "../output.js";
import { BUNDLE_FILE, kilobytes, shippableBundle } from "./bundle.js";
import { specOf } from "./specs.js";

export interface BuildOptions {
  jobs: string;
  forImage?: boolean;
  out?: string;
}

export async function build({
  jobs: file,
  forImage,
  out = join(dirname(file), BUNDLE_FILE),
}: BuildOptions): Promise<void> {
  const jobs = await describeJobsFile(file);
  for (const job of jobs) specOf(job, { bundle: "bundle" });
  const { code, compressed } = await (forImage ? buildBundle(file, { forImage, outfile: out }) : shippableBundle(file));
  await mkdir(dirname(out), { recursive: true });
  await writeFile(out, code);
  print(`${out}: ${jobs.length} ${jobs.length === 1 ? "job" : "jobs"}, ${kilobytes(compressed.length)} compressed`);
}
