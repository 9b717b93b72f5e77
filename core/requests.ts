// What a user asks for by annotation. The CLI and the dashboard write these, and the operator reads them.
import { z } from "zod";
import type { Range } from "./archive/range.js";
import { authorKeyOf } from "./authors.js";
import { InputError } from "./errors.js";
import type { StoredMeta } from "./kubernetes.js";
import { ANNOTATIONS } from "./names.js";
import type { Agenda } from "./policy/agenda/agenda.js";
import { checkPayload } from "./resource/limits.js";
import type { ScheduledJob } from "./resource/scheduled-job.js";
import { shortHash } from "./text.js";
import { formatTime } from "./time.js";

const BACKFILL_LIMIT = 1000;
const ADDRESSEE = /@uid:([\w-]+)/;

export const REQUEST_KEYS = [
  ANNOTATIONS.trigger,
  ANNOTATIONS.triggerPayload,
  ANNOTATIONS.backfill,
  ANNOTATIONS.testAlert,
  ANNOTATIONS.stop,
  ANNOTATIONS.rerun,
  ...[ANNOTATIONS.trigger, ANNOTATIONS.backfill, ANNOTATIONS.testAlert, ANNOTATIONS.stop, ANNOTATIONS.rerun].map(
    authorKeyOf,
  ),
];

/** How `status.ledger.requests` remembers an annotation's value. */
export function requestHash(key: string, value: string): string {
  return shortHash([key, value], 10);
}

/** A request's annotation, unless it was made for another job with this name, as in a manifest that was saved. */
export function requestOn({ uid, annotations }: StoredMeta, key: string): string | undefined {
  const value = annotations?.[key];
  const addressee = value && ADDRESSEE.exec(value)?.[1];
  return addressee && addressee !== uid ? undefined : value;
}

/** An id for a request, which makes it hold for this job alone. */
export function requestId({ uid }: StoredMeta, unique: string): string {
  return `${unique}@uid:${uid}`;
}

/** In the value of a trigger, a rerun or a backfill, this keeps it from carrying on down the chain. */
export const ONLY = "@only";

export function isOnly(value: string): boolean {
  return new RegExp(`${ONLY}\\b`).test(value);
}

/** Whether the operator has taken the request. It has, where there is none. */
export function isTaken({ status }: ScheduledJob, key: string, value: string | undefined): boolean {
  return value === undefined || (status?.ledger?.requests?.includes(requestHash(key, value)) ?? false);
}

/** For a trigger, a rerun or a backfill. */
export function runRequestId({ metadata }: ScheduledJob, unique: string, only = false): string {
  return requestId(metadata, unique) + (only ? ONLY : "");
}

/** What a stop or a rerun is for stands first, as in `SUBJECT/UNIQUE`. */
export function subjectOf(value: string): string {
  return value.replace(/[/@].*/s, "").trim();
}

const triggerPayloadSchema = z.object({ trigger: z.string(), payload: z.unknown() });

/** The JSON that overrides the payload for this trigger. One that was left from another trigger does not count. */
export function triggerPayload(trigger: string, annotation: string | undefined, job?: string): string | undefined {
  if (annotation === undefined) return undefined;
  const request = readJson(annotation, triggerPayloadSchema, '{"trigger": VALUE, "payload": JSON}');
  if (request.trigger !== trigger) return undefined;
  checkPayload({ job, payload: request.payload });
  return JSON.stringify(request.payload);
}

const instant = z.iso.datetime({ offset: true }).transform(Date.parse);
const backfillSchema = z.object({ from: instant, to: instant });

export function backfillRange(annotation: string): Range {
  return readJson(annotation, backfillSchema, '{"from": TIME, "to": TIME}, with RFC 3339 times');
}

/** The times of the runs in a range, both ends included. Throws an InputError for a range that we refuse. */
export function backfillTimes(agenda: Agenda, { from, to }: Range, now: number): number[] {
  if (from > to) throw new InputError("The range is reversed: its start is after its end. Swap them.");
  if (to > now) throw new InputError(`The range ends in the future. End it by ${formatTime(now)}.`);
  if (agenda.missing) throw new InputError(`Nobody can tell which days are excepted. spec.${agenda.missing}`);
  const times: number[] = [];
  for (const { time } of agenda.runsBetween(from - 1, to)) {
    if (times.push(time) > BACKFILL_LIMIT) {
      throw new InputError(`The range holds over ${BACKFILL_LIMIT} runs. End it before ${formatTime(time)}.`);
    }
  }
  if (times.length > 0) return times;
  throw new InputError(
    agenda.calendar.next(from - 1) <= to
      ? "Each occurrence in that range is excepted, or outside notBefore and notAfter. Widen it, or use cronward trigger."
      : "The schedule has no occurrence in that range. Widen it.",
  );
}

function readJson<T>(text: string, schema: z.ZodType<T>, form: string): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new InputError(`The annotation must be ${form}.`);
  }
}

const WAITING_TRIGGERS_LIMIT = 10;

/** Why a job with this many manual runs and reruns waiting takes no further one. */
export function refusalOfTrigger(waiting: number): string | undefined {
  if (waiting < WAITING_TRIGGERS_LIMIT) return undefined;
  return `${WAITING_TRIGGERS_LIMIT} manual runs are waiting already. Trigger it again when they have run.`;
}
