import { resourceNameOf } from "../../core/job-options.js";
import { ANNOTATIONS, API_VERSION, CALENDAR_KIND, KIND, LABELS } from "../../core/names.js";
import type { CalendarSpec } from "../../core/resource/calendar.js";
import type { SpecInput } from "../../core/resource/spec.js";
import { BUNDLE_KEY } from "../../core/runner-contract.js";
import { shortHash } from "../../core/text.js";
import { withProgress } from "../progress.js";
import { shippableBundle } from "./bundle.js";
import type { Contents } from "./contents.js";
import { Origin } from "./origin.js";
import { projectName } from "./project.js";
import { specOf } from "./specs.js";

export interface ReleaseOptions {
  jobs: string;
  project?: string;
  image?: string;
  namespace?: string;
}

export interface Resource {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; labels: Record<string, string>; annotations: Record<string, string> };
}

/** What a jobs file becomes on a cluster. */
export interface Release {
  project: string;
  origin: Origin;
  bundle?: Resource & { immutable: true; binaryData: Record<string, string> };
  calendars: (Resource & { spec: CalendarSpec })[];
  scheduledJobs: (Resource & { spec: SpecInput })[];
}

export async function prepareRelease(
  contents: Contents,
  { jobs: file, image, namespace, ...options }: ReleaseOptions,
): Promise<Release> {
  const { jobs } = contents;
  const project = projectName(options.project, file);
  const origin = new Origin(file);
  const metadata = (name: string): Resource["metadata"] => ({
    name,
    namespace,
    labels: { [LABELS.project]: project },
    annotations: { [ANNOTATIONS.jobsFile]: origin.name },
  });

  let bundle: Release["bundle"];
  if (!image && jobs.some((job) => !job.options.image)) {
    const data = (await withProgress("Bundling", () => shippableBundle(file))).compressed.toString("base64");
    const name = `${project}-jobs-${shortHash(data, 12)}`;
    bundle = {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: metadata(name),
      immutable: true,
      binaryData: { [BUNDLE_KEY]: data },
    };
  }
  const scheduledJobs = jobs.map((job) => ({
    apiVersion: API_VERSION,
    kind: KIND,
    metadata: metadata(resourceNameOf(job.name)),
    spec: specOf(job, { bundle: bundle?.metadata.name, image }),
  }));
  const calendars = [...contents.calendars].map(([name, spec]) => ({
    apiVersion: API_VERSION,
    kind: CALENDAR_KIND,
    metadata: metadata(name),
    spec,
  }));
  return { project, origin, bundle, calendars, scheduledJobs };
}
