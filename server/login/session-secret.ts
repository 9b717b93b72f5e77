// What the replicas share, in one Secret: the key that seals the cookies, and who has signed out when.
import { createHash, randomBytes } from "node:crypto";
import type { Logger } from "pino";
import { SERVER } from "../../core/archive/reading.js";
import { messageOf } from "../../core/errors.js";
import { HOUR, SECOND } from "../../core/time.js";
import { hasCode, ignoring } from "../../kube/api-error.js";
import type { Client } from "../../kube/client.js";
import { keyOf, PATHS, type KubeObject } from "../../kube/resources.js";
import { Store } from "../../kube/store.js";
import { Watch } from "../../kube/watch.js";
import { Refusal } from "../../net/refusal.js";

export const LONGEST_SESSION_MS = 12 * HOUR;

const NAME = "cronward-sessions";
const SIGN_OUT_PREFIX = "signed-out.";
/** By then every session that it ended has expired, even by a clock that is off. */
const SIGN_OUT_KEPT_MS = LONGEST_SESSION_MS + HOUR;
/** A watch that works is renewed every 50 s, and one that has died is noticed after 60. */
const LONGEST_QUIET_MS = 70 * SECOND;
const WRITE_ATTEMPTS = 8;

/** The values are in base64. */
type Data = Record<string, string | undefined>;
type Secret = KubeObject & { data?: Data };
/** Null removes an entry. */
type Changes = Record<string, string | null>;

export class SessionSecret {
  private readonly store = new Store<Secret>();
  private readonly watch: Watch<Secret>;
  private makingKey?: Promise<void>;
  /** The last that was logged. */
  private trouble?: string;

  constructor(
    private readonly client: Client,
    private readonly namespace: string,
    private readonly log: Logger,
  ) {
    this.watch = new Watch(client, this.store, {
      path: PATHS.secrets(namespace),
      selectors: { fieldSelector: `metadata.name=${NAME}` },
      onWatching: () => (this.trouble = undefined),
      onTrouble: (error) => {
        if (hasCode(error, 410) || this.trouble === messageOf(error)) return;
        this.trouble = messageOf(error);
        log.warn({ error: this.trouble }, `The Secret ${NAME} cannot be watched`);
      },
    });
  }

  run(signal: AbortSignal): Promise<void> {
    return this.watch.run(signal);
  }

  /** `undefined` while there is none, and while a sign-out at another replica would go unheard. */
  get knownKey(): string | undefined {
    return this.watch.isRefused || this.watch.quietMs > LONGEST_QUIET_MS ? undefined : this.data.key;
  }

  /** The first replica to need one makes it. Removing it from the Secret ends every session. */
  async key(): Promise<string> {
    if (!this.data.key) {
      this.makingKey ??= this.update(({ key }) => (key ? undefined : { key: randomBytes(32).toString("base64") }));
      await this.makingKey.finally(() => (this.makingKey = undefined));
    }
    if (!this.knownKey) throw unusable();
    return this.knownKey;
  }

  /** 0 for someone who has not. */
  signedOutAt(username: string): number {
    return timeIn(this.data[entryOf(username)]);
  }

  /** Also forgets the sign-outs that no longer matter. */
  noteSignOut(username: string, time: number): Promise<void> {
    const entry = entryOf(username);
    return this.update((data) => {
      const old = Object.keys(data).filter(
        (name) => name.startsWith(SIGN_OUT_PREFIX) && timeIn(data[name]) < time - SIGN_OUT_KEPT_MS,
      );
      const latest = new Date(Math.max(time, timeIn(data[entry])));
      return { ...Object.fromEntries(old.map((name) => [name, null])), [entry]: btoa(latest.toISOString()) };
    });
  }

  private get data(): Data {
    return this.store.get(keyOf({ namespace: this.namespace, name: NAME }))?.data ?? {};
  }

  private async update(changesTo: (data: Data) => Changes | undefined): Promise<void> {
    try {
      for (let attempt = 0; attempt < WRITE_ATTEMPTS; attempt++) {
        const secret = await this.compareAndSwap(changesTo);
        if (secret) return this.store.written(secret);
      }
      throw new Error("It kept changing");
    } catch (error) {
      this.log.error({ error: messageOf(error) }, `The Secret ${NAME} cannot be written`);
      throw unusable();
    }
  }

  /** `undefined` if somebody else was faster. */
  private async compareAndSwap(changesTo: (data: Data) => Changes | undefined): Promise<Secret | undefined> {
    const path = PATHS.secrets(this.namespace, NAME);
    const secret = await this.client.get<Secret>(path);
    const data = changesTo(secret.data ?? {});
    const metadata = { resourceVersion: secret.metadata.resourceVersion };
    return data ? this.client.patch<Secret>(path, { metadata, data }).catch(ignoring(409)) : secret;
  }
}

/** A name can hold characters that a Secret's key cannot. */
function entryOf(username: string): string {
  return SIGN_OUT_PREFIX + createHash("sha256").update(username).digest("hex").slice(0, 32);
}

function timeIn(value = ""): number {
  return Date.parse(atob(value)) || 0;
}

function unusable(): Refusal {
  return new Refusal(
    503,
    `The server cannot use the Secret ${NAME}, so it cannot tell who is logged in. The log of ${SERVER.name} says why.`,
  );
}
