// What happened in a history. The world writes it, and the oracle and the timeline read nothing else.

/** A Kubernetes object, as JSON. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the product's types are under test too
export type Json = any;

/** `sharedCalendars` are the Calendars of the operator's own namespace. */
export type Resource =
  | "scheduledjobs"
  | "cronjobs"
  | "jobs"
  | "pods"
  | "leases"
  | "events"
  | "namespaces"
  | "configmaps"
  | "resourcequotas"
  | CalendarResource;

export type CalendarResource = "calendars" | "sharedCalendars";

export type Actor =
  | "operator"
  | "user"
  | "owner"
  | "stranger"
  | "cronjob-controller"
  | "job-controller"
  | "ttl-controller"
  | "quota-controller"
  | "garbage-collector"
  | "kubelet";

/** A kind of write. A patch is an update. */
export type Action = `${"create" | "update" | "delete"} ${Resource}${"" | "/status"}`;

/** Something that is wrong with the world for a while. */
export interface Trouble {
  kind:
    | "outage"
    | "lag"
    | "expiry"
    | "slowness"
    | "lostAnswers"
    | "stall"
    | "refusal"
    | "alteration"
    | "badImage"
    | "mail"
    | "archive";
  /** What it afflicts: a resource, an actor, an action, a field, a job or an address. Or else an ArchiveFault. */
  target?: string;
  /** With this, a refusal spares the other jobs. */
  job?: string;
  how?: string | number | boolean;
  from: number;
  /** Infinity while it lasts. */
  to: number;
}

/** A full disk refuses only logs, a refusal is of one job's data, and `podLogs` are those that no node gives. */
export type ArchiveFault = "down" | "slow" | "hanging" | "lostAnswers" | "fullDisk" | "refusal" | "podLogs";

export interface Row {
  id: string;
  job: string;
  uid: string;
  /** When it was committed. */
  time: number;
}

/** What the archive holds. */
export interface Tables {
  verdicts: (Row & {
    run: Json;
    recordedAt: string;
    log?: { state: string; content?: string; cause?: string; time: number };
  })[];
  actions: (Row & { action: string; by?: string; message: string })[];
  gaps: (Row & { cause: string; from: string; to: string; verdicts?: number; actions?: number })[];
  /** The ids of those that it has heeded. */
  retractions: string[];
}

/** A stop or a rerun. */
export interface Ask {
  job: string;
  /** The Job or the time that it names, unless it is a plain value. */
  subject?: string;
  /** A rerun that is not to carry on down the chain. */
  isOnly?: boolean;
  /** When the CLI would have seen the operator take it. Infinity until then. */
  takenAt: number;
}

export interface Entries {
  step: { step: unknown[] };
  /** A change in the API server. After a deletion, `object` is the last state. */
  change: { actor: Actor; action: Action; resource: Resource; object: Json; previous?: Json; isGone: boolean };
  /** A request of the operator, whatever came of it. */
  request: { method: string; path: string; error?: string };
  /** Admission refused a write in these words, or else changed it. */
  hindrance: { actor: Actor; action: Action; object: Json; trouble: Trouble; words?: string };
  trigger: { job: string; isOnly: boolean };
  /** Without a range, it cancels. */
  backfill: { job: string; range?: { from: number; to: number }; isOnly?: boolean };
  stop: Ask;
  rerun: Ask;
  /** It replaces the job's earlier one. One that is cleared or malformed has no end, and silences nothing. */
  silence: { job: string; until?: number };
  /** `scope` is "cluster", "namespace" or a job's name. Only a timed pause has `until`: Infinity, if it is malformed. */
  toggle: { isDisabled: boolean; scope: string; until?: number };
  containerStart: { pod: Json; environment: Record<string, string> };
  containerEnd: { pod: Json; hasSucceeded: boolean };
  /** A mail that reached one address, or that was refused for good. */
  mail: { to: string; job: string; notification: Json; isRefused: boolean };
  /** The chart's `archive` is set or removed. */
  archiveSwitch: { isOn: boolean };
  /** Entries, or else the log of one, have reached the archive. After an error they may still be committed. */
  archiveWrite: { job: { name: string; uid: string }; entries: Json[]; log?: string; error?: string };
  /** Who does what follows. */
  signIn: { author: string };
  log: { level: string; text: string };
  refusalCounted: { write: string };
  droppedEventCounted: object;
  /** The operator threw or spun, and the history was cut short. */
  breakdown: { kind: string; detail: string };
}

export type Entry<Type extends keyof Entries = keyof Entries> = Type extends unknown
  ? Entries[Type] & { type: Type; time: number }
  : never;

export class Journal {
  readonly entries: Entry[] = [];
  readonly troubles: Trouble[] = [];
  /** They are kept apart, since they excuse nothing but the archive's own delays. */
  readonly archiveTroubles: Trouble[] = [];
  readonly archive: Tables = { verdicts: [], actions: [], gaps: [], retractions: [] };
  private readonly byType = new Map<string, Entry[]>();

  constructor(private readonly clock: { now: number }) {}

  get now(): number {
    return this.clock.now;
  }

  note<Type extends keyof Entries>(type: Type, details: Entries[Type]): void {
    const entry = details as unknown as Entry;
    entry.type = type;
    entry.time = this.clock.now;
    this.entries.push(entry);
    this.all(type).push(entry as Entry<Type>);
  }

  all<Type extends keyof Entries>(type: Type): Entry<Type>[] {
    if (!this.byType.has(type)) this.byType.set(type, []);
    return this.byType.get(type) as Entry<Type>[];
  }
}
