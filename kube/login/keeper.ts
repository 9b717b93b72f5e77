import { delayAfter } from "../backoff.js";
import type { Login } from "../connection.js";

const RETRY = { firstMs: 5000, longestMs: 60_000 };

/** Keeps a login until it expires or is turned down. Logging in may prompt or open a browser, so it is not done in a rush. */
export class LoginKeeper {
  private valid?: Login;
  private latest?: Promise<Login>;
  /** Until then the latest attempt stands, whatever came of it. */
  private retryAt = 0;
  private setbacks = 0;

  constructor(private readonly logIn: () => Promise<Login>) {}

  async current(): Promise<Login> {
    if (this.valid && Date.now() < (this.valid.expiresAt ?? Infinity)) return this.valid;
    if (!this.latest || performance.now() >= this.retryAt) this.latest = this.attempt();
    return this.latest;
  }

  /** Told whether the server has accepted a login. */
  judge(login: Login, isAccepted: boolean): void {
    if (login !== this.valid) return;
    if (isAccepted) this.setbacks = 0;
    else this.setBack();
  }

  private async attempt(): Promise<Login> {
    this.valid = undefined;
    this.retryAt = Infinity;
    try {
      this.valid = await this.logIn();
      this.retryAt = 0;
      return this.valid;
    } catch (error) {
      this.setBack();
      throw error;
    }
  }

  /** The first costs no wait: a token that has run out is renewed at once. */
  private setBack(): void {
    const earlier = this.setbacks++;
    this.valid = undefined;
    this.retryAt = earlier === 0 ? 0 : performance.now() + delayAfter(earlier, RETRY);
  }
}
