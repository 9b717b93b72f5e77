import { httpPayloadProblem, isHeaderValue, type HttpPayload } from "../core/http-payload.js";
import { RUN_ENVIRONMENT } from "../core/runner-contract.js";

const DEFAULT_TIMEOUT_SECONDS = 300;
const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

/** A payload with its defaults and variables filled in. */
export interface HttpCall {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string;
  /** Undefined stands for any 2xx. */
  expectedStatuses?: number[];
  timeoutSeconds: number;
}

/** Its message names the field and the fix, and quotes no value. */
export class PayloadError extends Error {}

export function prepareCall(json: string | undefined, env: NodeJS.ProcessEnv): HttpCall {
  const { url, method, headers = {}, body, expectedStatus, timeoutSeconds } = parsePayload(json);
  const sendsJson = body !== undefined && typeof body !== "string";
  const ownHeaders = Object.entries(headers).map(
    ([name, value]) => [name.toLowerCase(), expandHeader(name, value, env)] as const,
  );
  return {
    url: new URL(url),
    method: method ?? (body === undefined ? "GET" : "POST"),
    headers: {
      "user-agent": "cronward",
      ...(sendsJson && { "content-type": "application/json" }),
      ...Object.fromEntries(ownHeaders),
    },
    body: sendsJson ? JSON.stringify(body) : body,
    expectedStatuses: expectedStatus === undefined ? undefined : [expectedStatus].flat(),
    timeoutSeconds: timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
  };
}

function parsePayload(json: string | undefined): HttpPayload {
  if (!json) throw new PayloadError(`payload is missing; pass --payload or set ${RUN_ENVIRONMENT.payload}`);
  let payload: unknown;
  try {
    payload = JSON.parse(json);
  } catch {
    // The parser's own message quotes the text.
    throw new PayloadError("payload is not valid JSON");
  }
  const problem = httpPayloadProblem(payload);
  if (problem) throw new PayloadError(problem);
  return payload as HttpPayload;
}

function expandHeader(header: string, template: string, env: NodeJS.ProcessEnv): string {
  return template.replace(VARIABLE, (_reference, variable: string) => {
    const field = `payload.headers.${header} refers to ${variable}`;
    // A Secret that was made from a file tends to end in a newline.
    const value = Object.hasOwn(env, variable) ? env[variable]?.trim() : undefined;
    if (value === undefined) throw new PayloadError(`${field}, which is not set; add it to env or envFrom`);
    if (!isHeaderValue(value)) throw new PayloadError(`${field}, which must hold one line of printable ASCII`);
    return value;
  });
}
