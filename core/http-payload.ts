// The payload of the built-in `http` job. The operator and run-job both check it, so it loads no library.
import { isObject } from "./json.js";

export interface HttpPayload {
  url: string;
  /** GET by default, or POST when there is a body. */
  method?: string;
  /** `${NAME}` in a value stands for that environment variable. */
  headers?: Record<string, string>;
  /** A string is sent as it is, and any other value as JSON. */
  body?: unknown;
  /** Any 2xx by default. */
  expectedStatus?: number | number[];
  timeoutSeconds?: number;
}

const METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const MAX_TIMEOUT_SECONDS = 86_400;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e]*$/;

type Check = (value: unknown) => string | undefined;

/** A message never quotes a value: it ends up in the status and the log, and the value may be a credential. */
const CHECKS: Record<keyof HttpPayload, Check> = {
  url: urlProblem,
  method: (method) =>
    typeof method === "string" && METHODS.includes(method) ? undefined : `must be one of ${METHODS.join(", ")}`,
  headers: headersProblem,
  body: () => undefined,
  expectedStatus: (expected) => {
    const statuses: unknown[] = Array.isArray(expected) ? expected : [expected];
    return statuses.length > 0 && statuses.every((status) => Number.isInteger(status) && isBetween(status, 200, 599))
      ? undefined
      : "must be a status from 200 to 599, or a list of them";
  },
  timeoutSeconds: (seconds) =>
    isBetween(seconds, 1, MAX_TIMEOUT_SECONDS) ? undefined : `must be a number from 1 to ${MAX_TIMEOUT_SECONDS}`,
};

/** Says what is wrong with a payload, naming the field and the fix. Without a problem, it is an `HttpPayload`. */
export function httpPayloadProblem(payload: unknown): string | undefined {
  if (!isObject(payload) || payload.url === undefined) {
    return 'payload.url is required by the http job, as in {"url": "https://example.com/tasks/cleanup"}';
  }
  for (const [field, value] of Object.entries(payload)) {
    if (!Object.hasOwn(CHECKS, field)) {
      return `payload has the unknown field ${quote(field)}; the http job takes ${Object.keys(CHECKS).join(", ")}`;
    }
    const problem = CHECKS[field as keyof HttpPayload](value);
    if (problem) return `payload.${field} ${problem}`;
  }
  if (payload.body !== undefined && (payload.method === "GET" || payload.method === "HEAD")) {
    return `payload.body cannot be sent with ${payload.method}; remove it, or use a method such as POST`;
  }
  return undefined;
}

export function isHeaderValue(value: unknown): boolean {
  return typeof value === "string" && HEADER_VALUE.test(value);
}

function urlProblem(url: unknown): string | undefined {
  const parsed = typeof url === "string" && URL.canParse(url) ? new URL(url) : undefined;
  if (parsed?.protocol !== "http:" && parsed?.protocol !== "https:") {
    return "must be a URL that starts with http:// or https://";
  }
  if (parsed.username || parsed.password) return "must not hold credentials; send them in an Authorization header";
  return undefined;
}

function headersProblem(headers: unknown): string | undefined {
  if (!isObject(headers)) return "must be a map of names to values";
  for (const [name, value] of Object.entries(headers)) {
    if (!HEADER_NAME.test(name)) return "has an invalid name; use letters, digits and hyphens";
    if (!isHeaderValue(value)) return `must give ${quote(name)} a string of printable ASCII`;
  }
  return undefined;
}

function isBetween(value: unknown, least: number, most: number): boolean {
  return typeof value === "number" && value >= least && value <= most;
}

function quote(name: string): string {
  return JSON.stringify(name.slice(0, 64));
}
