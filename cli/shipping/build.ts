import { existsSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { counted } from "../../core/counted.js";
import { InputError } from "../../core/errors.js";
import { describeJobsFile } from "../../runner/jobs-file/describe.js";
import { formatOf } from "../../runner/jobs-file/format.js";
import { print } from "../output.js";
import { withProgress } from "../progress.js";
import { BUNDLE_FILE, imageBuild, kilobytes, shippableBundle } from "./bundle.js";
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
  if (existsSync(out) && statSync(out).size > 0 && formatOf(out) === "source") {
    throw new InputError(`${out} is not an earlier build, so it is left alone. Give --out another file.`);
  }
  const jobs = await withProgress(`Reading ${file}`, () => describeJobsFile(file));
  for (const job of jobs) specOf(job, { bundle: "bundle" });
  const { code, compressed } = await withProgress("Bundling", () =>
    forImage ? imageBuild(file, out) : shippableBundle(file),
  );
  await mkdir(dirname(out), { recursive: true });
  await writeFile(out, code);
  print(`${out}: ${counted(jobs.length, "job")}, ${kilobytes(compressed.length)} compressed`);
}
