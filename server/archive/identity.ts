// Who is this? The API server says, by a TokenReview.
import { createHash } from "node:crypto";
import type { V1TokenReview } from "@kubernetes/client-node";
import { LRUCache } from "lru-cache";
import { Refusal } from "../../net/refusal.js";
import { SERVER } from "../../core/archive/reading.js";
import { SECOND } from "../../core/time.js";
import type { Client } from "../../kube/client.js";
import { pathsOf } from "../../kube/resources.js";
import type { User } from "../access.js";
import { Capacity } from "../capacity.js";

const TOKEN_REVIEWS = pathsOf("authentication.k8s.io/v1", "tokenreviews")();

export class Tokens {
  /** By their hashes. Only good ones are kept, so a flood of bad ones cannot push them out. */
  private readonly known = new LRUCache<string, User>({ max: 1000, ttl: 10 * SECOND });
  /** Anyone can cause a review, so they have a bound of their own and take no place from a query. */
  private readonly reviews = new Capacity("reviews of tokens", { total: 64, share: 8 });

  constructor(private readonly client: Pick<Client, "create">) {}

  async userOf(token: string | undefined): Promise<User> {
    if (!token) {
      throw new Refusal(401, `Send a token for the audience ${SERVER.audience} in the header ${SERVER.tokenHeader}.`);
    }
    const hash = createHash("sha256").update(token).digest("base64");
    const known = this.known.get(hash);
    if (known) return known;
    const release = this.reviews.take(hash);
    const user = await this.review(token).finally(release);
    this.known.set(hash, user);
    return user;
  }

  private async review(token: string): Promise<User> {
    const spec = { token, audiences: [SERVER.audience] };
    const { status } = await this.client.create<V1TokenReview>(TOKEN_REVIEWS, { spec });
    const { authenticated, audiences, user } = status ?? {};
    // An authenticator that knows nothing of audiences accepts the token, and leaves ours out of its answer.
    if (authenticated && audiences?.includes(SERVER.audience) && user?.username) {
      return { ...user, username: user.username };
    }
    throw new Refusal(
      401,
      `The token is invalid, has expired or is not for the audience ${SERVER.audience}. ` +
        `Get one with: kubectl create token ACCOUNT --audience ${SERVER.audience}`,
    );
  }
}
