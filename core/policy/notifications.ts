// Who is told of what.
import type { Spec } from "../resource/spec.js";
import type { Notification } from "../resource/status.js";
import { shortHash } from "../text.js";
import type { Tidings } from "./alerts.js";
import { addressesFor, mayMail } from "./recipients.js";

/** `alerts` are what emailOnFailure gets. `runs` adds every other verdict but a skip. `heartbeat` is those verdicts alone. */
export type Hearing = "alerts" | "runs" | "heartbeat";

/** Those who can be told about one job. */
export interface Audience {
  /** Tells the job from any other, so that no two share a notification's ID. */
  uid: string;
  /** `undefined` for a channel that the job cannot use. */
  hearingOf: (channel: string) => Hearing | undefined;
  allowedDomains?: string[];
}

/** One mail, and one notification for each channel that hears of it. */
export function notificationsFor(
  spec: Pick<Spec, "email" | "emailOnFailure" | "alerts">,
  { uid, hearingOf, allowedDomains }: Audience,
  { isAlert, isOfThePast, ...news }: Tidings,
): Notification[] {
  const isHeartbeat = news.notice !== "Overrun" && !isOfThePast;
  const hears = (channel: string): boolean => {
    const hearing = hearingOf(channel);
    return hearing === "runs" || (hearing === "alerts" && isAlert) || (hearing === "heartbeat" && isHeartbeat);
  };
  const destinations = [
    { channel: undefined, to: addressesFor(spec, isAlert).filter((to) => mayMail(to, allowedDomains)) },
    ...[...new Set(spec.alerts?.channels)].filter(hears).map((channel) => ({ channel, to: [channel] })),
  ];
  return destinations
    .filter(({ to }) => to.length > 0)
    .map(({ channel, to }) => ({ id: shortHash([uid, channel, news], 32), channel, to, ...news }));
}
