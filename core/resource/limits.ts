// What a spec may not be, and the CRD's schema cannot say.
import { InputError } from "../errors.js";
import { httpPayloadProblem } from "../http-payload.js";
import { HTTP_JOB } from "../runner-contract.js";
import { checkScript } from "../script.js";
import type { Spec } from "./spec.js";

const PAYLOAD_LIMIT_BYTES = 64 * 1024;
const SPEC_LIMIT_BYTES = 256 * 1024;
const NESTING_LIMIT = 64;

/** What a pod runs. Only these can be large, and a megabyte of JSON can take 25 on the heap. */
const BULK = ["payload", "podTemplate", "command", "script", "args", "env", "envFrom", "resources"];

export function withoutBulk(spec: Spec): Spec {
  return Object.fromEntries(Object.entries(spec).filter(([field]) => !BULK.includes(field))) as Spec;
}

export function checkSize(spec: Spec): void {
  checkNesting(spec);
  checkPayload(spec);
  if (spec.script !== undefined) checkScript(spec.script);
  const bytes = Buffer.byteLength(JSON.stringify(spec));
  if (bytes > SPEC_LIMIT_BYTES)
    throw new InputError(`spec: it is ${bytes} bytes, over the limit of 256 KB. Move scripts and data to a ConfigMap.`);
}

/** The API server stores far deeper JSON than we could write out again. */
export function checkNesting(fields: object): void {
  const [field] = Object.entries(fields).find(([, value]) => isTooDeep(value, 1)) ?? [];
  if (field) throw new InputError(`${field}: it is nested more than ${NESTING_LIMIT} levels deep. Flatten it.`);
}

function isTooDeep(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > NESTING_LIMIT || Object.values(value).some((member) => isTooDeep(member, depth + 1));
}

export function checkPayload({ job, payload }: Pick<Spec, "job" | "payload">): void {
  checkNesting({ payload });
  const bytes = Buffer.byteLength(JSON.stringify(payload) ?? "");
  if (bytes > PAYLOAD_LIMIT_BYTES) {
    throw new InputError(
      `payload: it is ${bytes} bytes, over the limit of 64 KB. Put the data in a ConfigMap or a store, and pass its name.`,
    );
  }
  const problem = job === HTTP_JOB ? httpPayloadProblem(payload) : undefined;
  if (problem) throw new InputError(problem);
}
