import { existsSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { counted } from "../../core/counted.js";
import { InputError } from "../../core/errors.js";
import { formatOf } from "../../runner/jobs-file/format.js";
import { print, tell } from "../output.js";
import { withProgress } from "../progress.js";
import { BUNDLE_FILE, imageBuild, kilobytes, shippableBundle } from "./bundle.js";
import { notesOn, readContents } from "./contents.js";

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
  const contents = await readContents(file);
  for (const note of notesOn(contents)) tell(note);
  const { code, compressed } = await withProgress("Bundling", () =>
    forImage ? imageBuild(file, out) : shippableBundle(file),
  );
  await mkdir(dirname(out), { recursive: true });
  await writeFile(out, code);
  const { jobs, calendars } = contents;
  const counts = [counted(jobs.length, "job"), ...(calendars.size > 0 ? [counted(calendars.size, "Calendar")] : [])];
  print(`${out}: ${counts.join(", ")}, ${kilobytes(compressed.length)} compressed`);
}
