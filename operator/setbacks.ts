import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import type { Write } from "../core/decision/plan.js";
import { describeRefusal, refusalOf, targetOf, type Refusal } from "../core/decision/refusals.js";
import { STATUS_REFUSED } from "../core/names.js";
import type { ScheduledJob } from "../core/resource/scheduled-job.js";
import { MINUTE, SECOND } from "../core/time.js";
import { hasCode, type ApiError } from "../kube/api-error.js";
import { delayAfter } from "../kube/backoff.js";
import { keyOf } from "../kube/resources.js";
import type { EventRecorder } from "./events.js";

const RETRY = { firstMs: 2 * SECOND, longestMs: 30 * SECOND };
const QUICK_RETRY = { firstMs: 250, longestMs: 4 * SECOND };
/** A conflict or a server's error usually passes. One that lasts this long is a refusal too. */
const PATIENCE = 15 * SECOND;
/** The same write this often in a row, each soon after the last, means that someone undoes it. */
const FIGHT = { writes: 5, within: MINUTE };
/** Kubernetes keeps an event for an hour. */
const RETELL_AFTER = 20 * MINUTE;

/** What has gone wrong with one job's writes. */
interface Troubles {
  uid: string;
  refusals: Refusal[];
  /** The failures that may yet pass, by kind and target. */
  failures: Map<string, { code: number; since: number; count: number; retryAt: number }>;
  toldOfStatus?: { resourceVersion: string; message: string; at: number };
}

export interface SetbackParts {
  log: Logger;
  events: Pick<EventRecorder, "record">;
  onRefusal: (kind: Write["kind"]) => void;
}

/** Remembers the writes that did not take, so that each is tried again with backoff, and logs and counts them. */
export class Setbacks {
  private readonly byJob = new Map<string, Troubles>();
  /** By UID: the last change to a spec, and how often in a row it was made. */
  private readonly repeats = new LRUCache<string, { id: string; generation?: number; count: number; at: number }>({
    max: 1000,
  });

  constructor(private readonly parts: SetbackParts) {}

  refusalsOf({ metadata }: ScheduledJob): readonly Refusal[] {
    const troubles = this.byJob.get(keyOf(metadata));
    return troubles?.uid === metadata.uid ? troubles.refusals : [];
  }

  /** Forgets all about a job but these. */
  keepOnly(key: string, standing: Refusal[] = []): void {
    const troubles = this.byJob.get(key);
    if (!troubles || standing.length === 0) return void this.byJob.delete(key);
    troubles.refusals = standing;
    for (const id of troubles.failures.keys()) {
      if (!standing.some((refusal) => id === idOfTarget(refusal))) troubles.failures.delete(id);
    }
  }

  /** For how long a write that has just failed is not to be sent again, however often its job is woken. */
  pauseBefore({ metadata }: ScheduledJob, write: Write): number {
    const { retryAt = 0 } = this.byJob.get(keyOf(metadata))?.failures.get(idOf(write)) ?? {};
    return Math.max(0, Math.min(retryAt - Date.now(), QUICK_RETRY.longestMs));
  }

  /** The time until a failure that may yet pass has lasted long enough to be a refusal, if it is met again. */
  patienceLeft(key: string): number {
    const failures = [...(this.byJob.get(key)?.failures.values() ?? [])];
    return Math.min(...failures.map(({ since }) => since + PATIENCE - Date.now()).filter((left) => left > 0));
  }

  /** Told of each write before it is sent. If it has been undone so often that it must wait, it is now a refusal. */
  holdsBack(job: ScheduledJob, write: Write): boolean {
    if (write.kind !== "patchCronJob" && write.kind !== "replaceCronJob" && write.kind !== "patchJob") return false;
    const { generation } = (write.kind === "patchJob" ? write.job : write.cronJob).metadata;
    const id = idOf(write);
    const now = Date.now();
    const last = this.repeats.get(job.metadata.uid);
    const isRepeat = last?.id === id && now < last.at + FIGHT.within;
    // With the same generation, the last attempt was never stored.
    if (isRepeat && last.generation === generation) return false;

    const count = isRepeat ? last.count : 0;
    const retryAt = (last?.at ?? 0) + Math.min(RETRY.longestMs, RETRY.firstMs * 2 ** (count - FIGHT.writes));
    const mustWait = count >= FIGHT.writes && now < retryAt;
    const { message = "someone undoes it each time" } = refusalOf(write, this.refusalsOf(job)) ?? {};
    if (mustWait) this.refuse(job, write, "altered", message, retryAt);
    else this.repeats.set(job.metadata.uid, { id, generation, count: count + 1, at: now });
    return mustWait;
  }

  succeeded(job: ScheduledJob, write: Write): void {
    const troubles = this.byJob.get(keyOf(job.metadata));
    if (!troubles) return;
    troubles.refusals = troubles.refusals.filter((refusal) => refusal !== refusalOf(write, troubles.refusals));
    troubles.failures.delete(idOf(write));
  }

  altered(job: ScheduledJob, write: Write, alteration: string): void {
    this.refuse(job, write, "altered", alteration);
  }

  /** Returns whether the failure is now a refusal. Otherwise it may pass, and is for the caller to retry. */
  failed(job: ScheduledJob, write: Write, error: ApiError): boolean {
    if (mayPass(error)) {
      const { failures } = this.troublesOf(job);
      const { code } = error;
      // If another write already fails with this code, count from when that began, and not afresh for each write.
      const alike =
        failures.get(idOf(write)) ?? [...failures.values()].find((other) => other.code === code && code !== 409);
      const { since = Date.now(), count = 0 } = alike ?? {};
      // After a conflict, the next try rests on something new.
      const pause = code === 409 ? 0 : delayAfter(count + 1, QUICK_RETRY);
      failures.set(idOf(write), { code, since, count: count + 1, retryAt: Date.now() + pause });
      if (Date.now() < since + PATIENCE) return false;
    }
    // Admission policies refuse with the same codes as validation does, but they can change.
    const isInvalid = hasCode(error, 400, 413, 422) && !/admission ?(webhook|policy)/i.test(error.message);
    this.refuse(job, write, isInvalid ? "invalid" : "denied", error.message);
    return true;
  }

  private refuse(job: ScheduledJob, write: Write, cause: Refusal["cause"], message: string, retryAt?: number): void {
    const troubles = this.troublesOf(job);
    const earlier = refusalOf(write, troubles.refusals);
    const attempts = (earlier?.attempts ?? 0) + 1;
    retryAt ??= Date.now() + delayAfter(attempts, RETRY);
    const refusal = { kind: write.kind, target: targetOf(write), cause, message, attempts, retryAt };
    troubles.refusals = [...troubles.refusals.filter((other) => other !== earlier), refusal];
    this.parts.onRefusal(write.kind);
    if (write.kind === "writeStatus" && cause !== "altered") this.tellOfStatus(job, troubles, refusal);
    else if (!earlier) this.parts.log.warn({ scheduledJob: keyOf(job.metadata) }, describeRefusal(refusal).message);
  }

  /** The status cannot say it, so an event does. */
  private tellOfStatus(job: ScheduledJob, troubles: Troubles, refusal: Refusal): void {
    const { resourceVersion } = job.metadata;
    const told = troubles.toldOfStatus;
    const isTold =
      told?.resourceVersion === resourceVersion &&
      told.message === refusal.message &&
      Date.now() < told.at + RETELL_AFTER;
    if (isTold) return;
    troubles.toldOfStatus = { resourceVersion, message: refusal.message, at: Date.now() };
    this.parts.events.record(job, [
      { type: "Warning", reason: STATUS_REFUSED, message: describeRefusal(refusal).message },
    ]);
  }

  private troublesOf({ metadata }: ScheduledJob): Troubles {
    const known = this.byJob.get(keyOf(metadata));
    const troubles = known?.uid === metadata.uid ? known : { uid: metadata.uid, refusals: [], failures: new Map() };
    this.byJob.set(keyOf(metadata), troubles);
    return troubles;
  }
}

function idOf(write: Write): string {
  return idOfTarget({ kind: write.kind, target: targetOf(write) });
}

function idOfTarget({ kind, target }: Pick<Refusal, "kind" | "target">): string {
  return `${kind} ${target}`;
}

function mayPass({ code, message }: ApiError): boolean {
  const isFromWebhook = /(admission|calling) webhook "/.test(message);
  return !isFromWebhook && (code >= 500 || [401, 404, 409, 429].includes(code));
}
