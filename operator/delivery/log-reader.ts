import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { messageOf } from "../../core/errors.js";
import { LABELS } from "../../core/names.js";
import { MINUTE, SECOND } from "../../core/time.js";
import type { Client } from "../../kube/client.js";
import type { LogTail } from "../../notify/log-tail.js";
import { nodeOf, type Attempt } from "../attempt.js";
import { readRunLog } from "./run-log.js";

const TIMEOUT_MS = 10 * SECOND;
const RETRY_PAUSES_MS = [SECOND, 2 * SECOND];
/** A channel takes a job's notifications one by one, so after one log is lost the next get less time. */
const AFTER_LOSS = { timeoutMs: 500, lastsMs: MINUTE };

/** Reads that can be given up one by one, or all at once. */
export class LogReader {
  private readonly underWay = new Set<AbortController>();
  /** When a job last lost a log on a node. */
  private readonly losses = new LRUCache<string, number>({ max: 1000 });

  constructor(
    private readonly client: Client,
    private readonly log: Logger,
  ) {}

  /** Resolves to `undefined` where there is no log, or its node does not give it in time. It never rejects. */
  async read(attempt: Attempt): Promise<LogTail | undefined> {
    const { namespace, name, labels } = attempt.pod.metadata;
    const source = `${namespace}/${labels?.[LABELS.scheduledJob]} ${nodeOf(attempt)}`;
    const followsLoss = performance.now() < (this.losses.get(source) ?? -Infinity) + AFTER_LOSS.lastsMs;
    const reading = new AbortController();
    const timer = setTimeout(() => reading.abort(), followsLoss ? AFTER_LOSS.timeoutMs : TIMEOUT_MS);
    this.underWay.add(reading);
    try {
      const log = await this.readPersistently(attempt, followsLoss ? [] : RETRY_PAUSES_MS, reading.signal);
      this.losses.delete(source);
      return log;
    } catch (error) {
      if (!followsLoss) this.losses.set(source, performance.now());
      const cause = reading.signal.aborted ? "No answer came in time" : messageOf(error);
      if (this.underWay.has(reading))
        this.log.warn({ pod: `${namespace}/${name}`, error: cause }, "A notification goes without its log");
      return undefined;
    } finally {
      clearTimeout(timer);
      this.underWay.delete(reading);
    }
  }

  stop(): void {
    for (const reading of this.underWay) reading.abort();
    this.underWay.clear();
  }

  private async readPersistently(
    attempt: Attempt,
    pauses: number[],
    signal: AbortSignal,
  ): Promise<LogTail | undefined> {
    try {
      return await readRunLog(this.client, attempt, signal);
    } catch (error) {
      const [pause, ...later] = pauses;
      if (pause === undefined || signal.aborted) throw error;
      await new Promise((resolve) => setTimeout(resolve, pause));
      signal.throwIfAborted();
      return this.readPersistently(attempt, later, signal);
    }
  }
}
