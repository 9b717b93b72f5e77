// Whether the API server stored what we sent. A webhook may change it, and a CRD drops the fields that it lacks.
import { isObject, isSameJson } from "../json.js";
import { truncate } from "../text.js";
import type { Write } from "./plan.js";

/** The first difference that would have us make the same write again, in words. */
export function alterationOf(write: Write, stored: object): string | undefined {
  if (write.kind === "writeStatus")
    return difference("status", write.status, (stored as { status?: unknown }).status, true);
  return difference("", whatMustHold(write), stored, false);
}

/** Others are welcome to add to a CronJob's pod, as a service mesh does. */
function whatMustHold(write: Write): object {
  switch (write.kind) {
    case "createCronJob":
    case "replaceCronJob": {
      const { metadata, spec } = write.manifest;
      const { schedule, timeZone, suspend, concurrencyPolicy, jobTemplate } = spec;
      return {
        metadata: { labels: metadata.labels },
        spec: { schedule, timeZone, suspend, concurrencyPolicy, jobTemplate: { metadata: jobTemplate.metadata } },
      };
    }
    case "patchCronJob":
    case "patchJob":
    case "patchPod":
      return write.patch;
    case "patchCronJobStatus":
      return { status: { lastScheduleTime: write.status.lastScheduleTime } };
    default:
      return {};
  }
}

/** @param isWhole What was not sent must not be there either. */
function difference(path: string, sent: unknown, stored: unknown, isWhole: boolean): string | undefined {
  if ((sent === undefined && !isWhole) || isSameJson(sent, stored)) return undefined;
  if (Array.isArray(sent) && Array.isArray(stored) && sent.length === stored.length) {
    return sent.map((item, index) => difference(`${path}[]`, item, stored[index], isWhole)).find(Boolean);
  }
  if (isObject(sent) && (isObject(stored) || (stored === undefined && !isWhole))) {
    const keys = Object.keys(isWhole ? { ...sent, ...stored } : sent);
    return keys
      .map((key) => difference(path ? `${path}.${key}` : key, sent[key], stored?.[key], isWhole))
      .find(Boolean);
  }
  if ((sent ?? undefined) === (stored ?? undefined)) return undefined;
  if (stored === undefined) return `${path} is not stored`;
  // A status differs with each run, and its condition would change with it.
  return isWhole ? `${path} is changed` : truncate(`${path} becomes ${JSON.stringify(stored)}`, 200);
}
