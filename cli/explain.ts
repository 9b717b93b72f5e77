import { messageOf } from "../core/errors.js";
import type { ApiError } from "../kube/api-error.js";

/** Unlike kubectl, Node does not look in the system's own store. */
const UNKNOWN_AUTHORITY = /^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|SELF_SIGNED/;

/** One message for the user. Only a fault of our own code comes with its stack. */
export function explain(error: unknown): string {
  const isOurFault = error instanceof TypeError || error instanceof ReferenceError || error instanceof RangeError;
  if (error instanceof Error && error.name === "ApiError") return explainRefusal(error as ApiError);
  if (error instanceof Error && hasUnknownAuthority(error)) {
    return `${messageOf(error)}. Name its authority's file in the kubeconfig, or in NODE_EXTRA_CA_CERTS.`;
  }
  return isOurFault ? (error.stack ?? error.message) : messageOf(error);
}

function hasUnknownAuthority({ cause }: Error): boolean {
  return UNKNOWN_AUTHORITY.test((cause as NodeJS.ErrnoException | undefined)?.code ?? "");
}

function explainRefusal({ code, message }: ApiError): string {
  if (code === 401) return "The cluster does not accept your credentials. Log in again, or choose another --context.";
  if (code === 403 && / cannot \w+ resource /.test(message))
    return `${message}. Ask an administrator for that permission.`;
  if (code === 404 && /page not found|could not find the requested resource/.test(message)) {
    return "The cluster does not know ScheduledJobs. Install the cronward chart.";
  }
  return message;
}
