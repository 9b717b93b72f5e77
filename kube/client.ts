import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, ignoring } from "./api-error.js";
import type { Connection } from "./connection.js";
import type { ObjectList } from "./resources.js";

export type Query = Record<string, string | number | boolean | undefined>;

export interface CallOptions {
  query?: Query;
  body?: unknown;
  contentType?: string;
  accept?: string;
  signal?: AbortSignal;
  silenceMs?: number;
  /** For a Service behind the API server's proxy, which has its own idea of who may ask. */
  serviceHeaders?: Record<string, string>;
}

/** For a list whose specs and statuses nobody reads. */
export const ONLY_METADATA = { accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1" };

export interface DeleteOptions {
  /** Only if the object is still at this version. */
  resourceVersion?: string;
  propagationPolicy?: string;
  dryRun?: string[];
}

/** The API server gives up on a write after 34 s, and its answer says what held it up, such as a webhook. */
const SILENCE_MS = 40_000;
const PAGE_SIZE = 500;
const THROTTLED_ATTEMPTS = 5;

/** Plain JSON calls to the API server. Unlike client-node's typed calls, they keep every field as it is. */
export class Client {
  /** @param beforeWrite Runs just before each write is sent, and stops it by throwing. */
  constructor(
    private readonly connection: Connection,
    private readonly manager: string,
    private readonly beforeWrite: () => void = () => {},
  ) {}

  get<T>(path: string, options?: CallOptions): Promise<T> {
    return this.call("GET", path, options);
  }

  /** `undefined` where there is no such object. */
  find<T>(path: string): Promise<T | undefined> {
    return this.get<T>(path).catch(ignoring(404));
  }

  /** A consistent list, a page at a time. */
  async *pages<T>(
    path: string,
    query: Query = {},
    options?: Pick<CallOptions, "signal" | "accept">,
  ): AsyncGenerator<ObjectList<T>> {
    let next: string | undefined;
    do {
      const page = await this.get<ObjectList<T>>(path, {
        query: { limit: PAGE_SIZE, ...query, continue: next },
        ...options,
      });
      yield page;
      next = page.metadata.continue;
    } while (next);
  }

  async list<T>(path: string, query?: Query): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages<T>(path, query)) items.push(...page.items);
    return items;
  }

  create<T>(path: string, body: object, query?: Query): Promise<T> {
    return this.call("POST", path, { body, query });
  }

  replace<T>(path: string, body: object, query?: Query): Promise<T> {
    return this.call("PUT", path, { body, query });
  }

  /** A JSON merge patch. A `metadata.resourceVersion` in it is a precondition. */
  patch<T>(path: string, body: object, query?: Query): Promise<T> {
    return this.call("PATCH", path, { body, query, contentType: "application/merge-patch+json" });
  }

  /** Unlike a merge patch, it can replace a whole field. A new `/metadata/resourceVersion` is a precondition here too. */
  jsonPatch<T>(path: string, operations: { op: "add" | "replace"; path: string; value: unknown }[]): Promise<T> {
    return this.call("PATCH", path, { body: operations, contentType: "application/json-patch+json" });
  }

  /** Server-side apply, taking over fields that others have set. */
  apply<T>(path: string, body: object, query?: Query): Promise<T> {
    const options = { fieldManager: this.manager, force: true, fieldValidation: "Strict", ...query };
    return this.call("PATCH", path, { body, query: options, contentType: "application/apply-patch+yaml" });
  }

  /** Deletes the object with this UID and, in the background, what it owns. */
  async delete(path: string, uid: string, { resourceVersion, ...options }: DeleteOptions = {}): Promise<void> {
    const body = { preconditions: { uid, resourceVersion }, propagationPolicy: "Background", ...options };
    await this.call("DELETE", path, { body }).catch(ignoring(404));
  }

  async call<T>(method: string, path: string, options?: CallOptions): Promise<T> {
    return JSON.parse(await text(await this.open(method, path, options))) as T;
  }

  /** The body of a successful answer, as a stream. */
  async open(method: string, path: string, options: CallOptions = {}): Promise<IncomingMessage> {
    const { query = {}, contentType = "application/json", signal, silenceMs = SILENCE_MS, serviceHeaders } = options;
    const request = {
      method,
      path: path + queryString(query),
      // The API server names the field manager after the user agent.
      headers: {
        accept: options.accept ?? "application/json, */*",
        "content-type": contentType,
        "user-agent": this.manager,
        ...serviceHeaders,
      },
      body: options.body === undefined ? undefined : serialize(options.body),
      signal,
      silenceMs,
    };
    for (let attempt = 1; ; attempt++) {
      if (method !== "GET") this.beforeWrite();
      const response = await this.connection.send(request);
      const code = response.statusCode ?? 0;
      if (code >= 200 && code < 300) return response;
      const error = ApiError.fromResponse(code, await text(response));
      // The connection has dropped the login that was turned down, so the next attempt has a fresh one.
      if (code === 401 && attempt === 1 && (!serviceHeaders || error.isStatus)) continue;
      if (code !== 429 || attempt === THROTTLED_ATTEMPTS) throw error;
      await sleep(Math.min(Number(response.headers["retry-after"]) || 1, 10) * 1000, undefined, { signal });
    }
  }
}

function queryString(query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return pairs.length > 0 ? `?${new URLSearchParams(pairs).toString()}` : "";
}

/** The server reads an apply's body as YAML, which refuses or changes some characters that JSON lets stand. */
function serialize(body: unknown): string {
  return JSON.stringify(body).replace(
    /[\x7F-\x9F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
