import type { LogTail } from "../../notify/log-tail.js";
import { nodeOf, type Attempt } from "../attempt.js";
import type { LogReader } from "./log-reader.js";

const PLACES_PER_NODE = 8;
/** A read that takes longer goes on, but gives its place to the next pod. */
const PATIENCE_MS = 250;

interface NodeQueue {
  waiting: Map<string, Attempt>;
  /** A log keeps its place until it is taken, so a slow destination does not fill the memory with them. */
  places: Set<string>;
}

/** Fetches the logs of one destination's parcels ahead of sending. Each node has its own queue, so none waits for a dead one. */
export class LogQueue {
  private readonly nodes = new Map<string, NodeQueue>();
  private readonly requests = new Map<string, { node: string; result?: { log?: LogTail } }>();
  private isStopped = false;

  /** @param onFetched Told the label of a parcel whose log must now be taken. */
  constructor(
    private readonly reader: LogReader,
    private readonly onFetched: (label: string) => void,
  ) {}

  request(label: string, attempt: Attempt): void {
    if (this.requests.has(label)) return;
    const node = nodeOf(attempt);
    this.requests.set(label, { node });
    this.change(node, ({ waiting }) => waiting.set(label, attempt));
  }

  /** `undefined` until the read has ended, with a log or without. */
  take(label: string): { log?: LogTail } | undefined {
    const request = this.requests.get(label);
    if (!request?.result) return undefined;
    this.requests.delete(label);
    this.change(request.node, ({ places }) => places.delete(label));
    return request.result;
  }

  stop(): void {
    this.isStopped = true;
  }

  /** Changes a node's queue, and starts the reads that then have a place. */
  private change(node: string, edit: (queue: NodeQueue) => void): void {
    const queue = this.nodes.get(node) ?? { waiting: new Map<string, Attempt>(), places: new Set<string>() };
    edit(queue);
    for (const [label, attempt] of queue.waiting) {
      if (this.isStopped || queue.places.size >= PLACES_PER_NODE) break;
      queue.waiting.delete(label);
      queue.places.add(label);
      void this.fetch(node, label, attempt);
    }
    if (queue.waiting.size + queue.places.size > 0) this.nodes.set(node, queue);
    else this.nodes.delete(node);
  }

  private async fetch(node: string, label: string, attempt: Attempt): Promise<void> {
    const patience = setTimeout(() => this.change(node, ({ places }) => places.delete(label)), PATIENCE_MS);
    const log = await this.reader.read(attempt);
    clearTimeout(patience);
    this.requests.set(label, { node, result: { log } });
    this.change(node, ({ places }) => places.add(label));
    this.onFetched(label);
  }
}
