import type { Receipt } from "../../core/decision/observation.js";
import { reachedBy, stillOwed } from "../../core/policy/outbox.js";
import { samplesOf, type Outgoing } from "../../core/decision/report/test-alert.js";
import { ownStatusOf, type ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Store } from "../../kube/store.js";

/** One notification of one job, addressed to those who still lack it. */
export interface Parcel {
  /** The job's key and the notification's id. */
  label: string;
  scheduledJob: ScheduledJob;
  notification: Outgoing;
}

const NO_RECEIPTS = new Map<string, Receipt>();

export function labelOf(key: string, { id }: Outgoing): string {
  return `${key} ${id}`;
}

/**
 * What stored outboxes owe, less what has been delivered since. A receipt is kept until the decision has entered it
 * in the status, so nothing is sent twice by one process.
 */
export class Parcels {
  private readonly receipts = new Map<string, Map<string, Receipt>>();

  /** @param onReceipt Told the key of a job that has a new receipt. */
  constructor(
    private readonly scheduledJobs: Store<ScheduledJob>,
    private readonly onReceipt: (key: string) => void,
  ) {}

  receiptsOf(key: string): ReadonlyMap<string, Receipt> {
    return this.receipts.get(key) ?? NO_RECEIPTS;
  }

  /** The jobs whose status still owes something that has been delivered or refused. */
  get unsettled(): string[] {
    return [...this.receipts]
      .filter(([key, receipts]) =>
        this.outboxOf(key).some((entry) => stillOwed(entry, receipts.get(entry.id)).length < entry.to.length),
      )
      .map(([key]) => key);
  }

  /** With the samples of a test alert. */
  outboxOf(key: string): Outgoing[] {
    const job = this.scheduledJobs.get(key);
    const status = job && ownStatusOf(job);
    return job && status ? [...(status.outbox ?? []), ...samplesOf(job)] : [];
  }

  /** `undefined` once nobody is owed it. */
  find(label: string): Parcel | undefined {
    const [key = "", id = ""] = label.split(" ");
    const scheduledJob = this.scheduledJobs.get(key);
    const notification = this.outboxOf(key).find((entry) => entry.id === id);
    const to = notification ? stillOwed(notification, this.receiptsOf(key).get(id)) : [];
    return scheduledJob && notification && to.length > 0
      ? { label, scheduledJob, notification: { ...notification, to } }
      : undefined;
  }

  record({ label, notification }: Parcel, { delivered, refused, error, isHeld, answers }: Receipt): void {
    const [key = "", id = ""] = label.split(" ");
    const receipt = { ...reachedBy(this.receiptsOf(key).get(id), { delivered, refused }), error, isHeld };
    // A sample is tried once, whatever comes of it.
    const final = notification.isSample && { refused: stillOwed(notification, { delivered, refused: [] }), answers };
    this.receipts.set(key, new Map(this.receiptsOf(key)).set(id, { ...receipt, ...final }));
    this.onReceipt(key);
  }

  /** Forgets the receipts for what has left a job's outbox. */
  tidy(key: string): void {
    const outbox = this.outboxOf(key);
    const kept = [...this.receiptsOf(key)].filter(([id]) => outbox.some((entry) => entry.id === id));
    if (kept.length > 0) this.receipts.set(key, new Map(kept));
    else this.receipts.delete(key);
  }
}
