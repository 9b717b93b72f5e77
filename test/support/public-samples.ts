// Real CronJobs and crontabs, which lie beside the repository.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { ROOT } from "../harness/paths.js";

const FOLDER = join(ROOT, "../shared/samples");

export const hasPublicSamples = existsSync(FOLDER);

/** The name and the path of each file. */
export const publicSamples = (kind: "cronjobs" | "crontabs") =>
  readdirSync(join(FOLDER, kind)).map((name) => [name, join(FOLDER, kind, name)]);

export const objectsIn = (yaml: string) =>
  parseAllDocuments(yaml, { version: "1.1" })
    .map((document) => document.toJS())
    .flatMap((object) => object?.items ?? object ?? []);

export const cronJobsInFile = (path: string) =>
  objectsIn(readFileSync(path, "utf8")).filter(({ kind }) => kind === "CronJob");
