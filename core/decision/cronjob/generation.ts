// Each of our writes notes the generation that it brings about, so any other generation is a hand edit and no field
// has to be compared with its defaults. The note is in the spec and never repeats, so the generation is sure to rise.
import type { CronJob } from "../../kubernetes.js";
import { ANNOTATIONS } from "../../names.js";

export function generationNote(cronJob: CronJob | undefined): Record<string, string> {
  const { generation = 0, resourceVersion = "0" } = cronJob?.metadata ?? {};
  return { [ANNOTATIONS.generation]: `${generation + 1}/${resourceVersion}` };
}

export function isUnedited({ metadata, spec }: CronJob): boolean {
  return (
    spec.jobTemplate.metadata?.annotations?.[ANNOTATIONS.generation]?.startsWith(`${metadata.generation}/`) ?? false
  );
}
