// Remembers the API server's reviews, since each stream asks about each namespace at each update.
import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { isValidName } from "../../core/job-options.js";
import { SECOND } from "../../core/time.js";
import type { Viewer } from "../../dashboard/viewer.js";
import { RIGHTS, type Access, type User } from "../access.js";
import { FairQueue } from "./fair-queue.js";

/** A yes is never used for longer, so a right that is taken away stops within this time. */
const YES_MS = 20 * SECOND;
/** Most answers are a no, and an old one does no harm. */
const NO_MS = 60 * SECOND;
const REVIEWS_AT_ONCE = 16;
const ANSWERS_KEPT = 200_000;

interface Answer {
  isAllowed: boolean;
  askedAt: number;
}

export class Rights {
  private readonly answers = new LRUCache<string, Answer>({ maxSize: ANSWERS_KEPT, sizeCalculation: () => 1 });
  private readonly underWay = new Map<string, Promise<boolean>>();
  private readonly queue = new FairQueue(REVIEWS_AT_ONCE);

  /** @param onTrouble Told of a review that failed while nobody waited for it. */
  constructor(
    private readonly access: Pick<Access, "allows">,
    private readonly onTrouble: (error: unknown) => void,
    private readonly now: () => number = () => performance.now(),
  ) {}

  of(user: User): Viewer["may"] {
    const who = createHash("sha256")
      .update(JSON.stringify([user.username, user.groups]))
      .digest("base64");
    return async (right, namespace, name) => {
      const key = JSON.stringify([who, right, namespace, name]);
      const review = (): Promise<boolean> =>
        this.review(key, user, () => this.access.allows(user, { ...RIGHTS[right], namespace, name }));
      const known = this.answers.get(key);
      const lifeUsed = known ? (this.now() - known.askedAt) / (known.isAllowed ? YES_MS : NO_MS) : 1;
      // These come from a URL, and could fill the memory.
      if (!known || lifeUsed >= 1) return [namespace, name].every(isAbsentOrValid) && review();
      // Renewed ahead of time, so that a stream never waits.
      if (lifeUsed >= 0.5 && !this.underWay.has(key)) review().catch(this.onTrouble);
      return known.isAllowed;
    };
  }

  private review(key: string, { username }: User, ask: () => Promise<boolean>): Promise<boolean> {
    const askAndRemember = async (): Promise<boolean> => {
      const askedAt = this.now();
      const isAllowed = await ask();
      this.answers.set(key, { isAllowed, askedAt });
      return isAllowed;
    };
    const review =
      this.underWay.get(key) ?? this.queue.run(username, askAndRemember).finally(() => this.underWay.delete(key));
    this.underWay.set(key, review);
    return review;
  }
}

function isAbsentOrValid(name: string | undefined): boolean {
  return name === undefined || isValidName(name);
}
