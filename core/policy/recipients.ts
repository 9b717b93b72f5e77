import type { Spec } from "../resource/spec.js";
import type { DefaultRecipients } from "../resource/status.js";

type Naming = Pick<Spec, "email" | "emailOnFailure" | "alerts">;

export interface Recipients extends Pick<Spec, "email" | "emailOnFailure"> {
  channels: string[];
}

export function namesNobody({ email, emailOnFailure, alerts }: Naming): boolean {
  return !email?.length && !emailOnFailure?.length && !alerts?.channels?.length;
}

/** Those whom the job names or, if it names nobody, the defaults. */
export function recipientsOf(spec: Naming, defaults?: DefaultRecipients): Recipients {
  if (defaults && namesNobody(spec)) return { emailOnFailure: defaults.emailOnFailure, channels: defaults.channels };
  return { email: spec.email, emailOnFailure: spec.emailOnFailure, channels: [...new Set(spec.alerts?.channels)] };
}

/** Each address once, whatever its letter case. */
export function distinct(addresses: string[]): string[] {
  return [...new Map(addresses.map((address) => [address.toLowerCase(), address])).values()];
}

/** Without a list, any address is allowed. Some relays read % and ! as a route to another domain. */
export function mayMail(address: string, allowedDomains: string[] = []): boolean {
  const [local = "", domain = ""] = address.toLowerCase().split("@");
  const matches = (allowed: string): boolean =>
    allowed.startsWith("*.") ? domain.endsWith(allowed.slice(1)) : domain === allowed;
  return allowedDomains.length === 0 || (!/[%!]/.test(local) && allowedDomains.some(matches));
}

/** `email` hears of every run, and `emailOnFailure` of those that are an alert. */
export function addressesFor(
  { email = [], emailOnFailure = [] }: Pick<Spec, "email" | "emailOnFailure">,
  isAlert: boolean,
): string[] {
  return distinct([...email, ...(isAlert ? emailOnFailure : [])]);
}
