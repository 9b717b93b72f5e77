// Why a login failed: for the person's page, and for the log.
import { AuthorizationResponseError, ClientError, ResponseBodyError } from "openid-client";
import { SERVER } from "../../core/archive/reading.js";
import { Refusal } from "../../net/refusal.js";
import { causeOf } from "../../net/request.js";
import { Unreachable } from "./provider.js";

const SEE_LOG = `The log of ${SERVER.name} says more.`;

export function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof AuthorizationResponseError) {
    const words = [error.error, error.error_description].filter(Boolean).join(": ").slice(0, 500);
    return new Refusal(403, `The identity provider has refused the login (${words}).`);
  }
  if (error instanceof ResponseBodyError) {
    return error.error === "invalid_grant"
      ? new Refusal(400, "The identity provider does not accept this login's code. It was used before, or is too old.")
      : new Refusal(
          503,
          `The identity provider has refused this dashboard (${codeOf(error)}). ` +
            "Ask an administrator to check dashboard.oidc.clientId and the client's secret.",
        );
  }
  const unreachable = chainOf(error).find((link) => link instanceof Unreachable);
  if (unreachable) {
    return new Refusal(503, `The identity provider at ${unreachable.message}. Try again in a moment. ${SEE_LOG}`);
  }
  if (error instanceof ClientError) {
    const fault = chainOf(error).at(-1)?.message;
    return new Refusal(400, `The identity provider's answer is not valid: ${fault}. ${SEE_LOG}`);
  }
  return new Refusal(503, `The server could not carry out the login. ${SEE_LOG}`);
}

/** Only messages: the errors themselves hold the provider's answers, and so its tokens. */
export function causesOf(error: unknown): string {
  return [...chainOf(error).map(causeOf), ...(error instanceof ResponseBodyError ? [codeOf(error)] : [])].join(": ");
}

/** A provider's own words may quote the secret that it was sent. */
function codeOf({ error, status }: ResponseBodyError): string {
  return /^[a-z_]{1,40}$/.test(error) ? error : `HTTP ${status}`;
}

/** A SyntaxError quotes the text that it could not parse. */
function chainOf(error: unknown): Error[] {
  return error instanceof Error && !(error instanceof SyntaxError) ? [error, ...chainOf(error.cause)] : [];
}
