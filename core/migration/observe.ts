// A ScheduledJob that observes a CronJob, and what of it outlasts a later import.
import { z } from "zod";
import { InputError } from "../errors.js";
import { unlessEmpty } from "../json.js";
import type { ScheduledJobManifest } from "../manifest.js";
import { ANNOTATIONS, API_VERSION, KIND } from "../names.js";
import { DEFAULT_KEEP } from "../policy/keep.js";
import { distinct, namesNobody } from "../policy/recipients.js";
import { describeIssues, parseSpec } from "../resource/parse.js";
import type { FIELDS_BESIDE_OBSERVE } from "../resource/rules.js";
import type { Spec, SpecInput } from "../resource/spec.js";
import type { Status } from "../resource/status.js";
import { importedName } from "./name.js";
import { withoutOwnershipMarks } from "./ownership-marks.js";
import type { Warn } from "./warn.js";

/** The ScheduledJob that has a CronJob's name already. */
export interface Namesake {
  spec: Spec;
  status?: Pick<Status, "defaultRecipients">;
}

export interface ObserveOptions extends Pick<SpecInput, "emailOnFailure"> {
  /** The job that observes the CronJob so far. */
  observer?: Namesake;
}

/** The schedule and the pod stay Kubernetes' business, so nothing in them can be wrong. */
const cronJobSchema = z.object({
  metadata: z.object({
    name: z.string(),
    namespace: z.string().nullish(),
    labels: z.record(z.string(), z.string()).nullish(),
  }),
});

export function observeCronJob(object: object, options: ObserveOptions, warn: Warn): ScheduledJobManifest {
  const { data, error } = cronJobSchema.safeParse(object, { reportInput: true });
  if (!data) throw new InputError(describeIssues(error));
  const name = importedName(data.metadata.name, warn);
  const { namespace } = data.metadata;
  if (name !== data.metadata.name) warn("metadata.name", "give the CronJob the new name too, or it is not found.");
  const { labels, dropped } = withoutOwnershipMarks({ labels: data.metadata.labels ?? {} });
  if (dropped.length > 0) {
    const marks = dropped.join(", ");
    warn("metadata.labels", `a deployment tool would claim the ScheduledJob, so these are left out: ${marks}.`, "Note");
  }
  const spec = { observe: true, ...lastingFields(options) };
  if (namesNobody(parseSpec(spec)) && !options.observer?.status?.defaultRecipients) {
    warn(
      "emailOnFailure",
      `nobody is alerted, unless the namespace's annotation ${ANNOTATIONS.emailOnFailure} or the chart's ` +
        "notifications.fallback names somebody. Add --email-on-failure ADDRESS.",
    );
  }
  const metadata = { name, namespace: namespace ?? undefined, ...(Object.keys(labels).length > 0 && { labels }) };
  return { apiVersion: API_VERSION, kind: KIND, metadata, spec };
}

/** An apply removes what the last one set and this one lacks, so each import repeats these. */
export function lastingFields({
  observer,
  emailOnFailure: added = [],
}: ObserveOptions): Pick<SpecInput, (typeof FIELDS_BESIDE_OBSERVE)[number]> {
  const {
    email,
    emailOnFailure: earlier = [],
    alerts,
    keep: { verdicts, archiveLog } = DEFAULT_KEEP,
  } = observer?.spec ?? {};
  const emailOnFailure = distinct([...earlier, ...added]);
  const keep = { ...(verdicts !== DEFAULT_KEEP.verdicts && { verdicts }), ...(archiveLog === false && { archiveLog }) };
  return {
    email,
    emailOnFailure: unlessEmpty(emailOnFailure),
    alerts,
    keep: unlessEmpty(keep),
  };
}
