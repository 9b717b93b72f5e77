// Who is told of what.
import type { Notification } from "../resource/status.js";
import { shortHash } from "../text.js";
import type { Tidings } from "./alerts.js";
import { addressesFor, mayMail, type Recipients } from "./recipients.js";

/**
 * `alerts` are what emailOnFailure gets. `runs` adds every other verdict but a skip or a stop. `heartbeat` is those
 * verdicts alone, silenced or not. `incidents` are the alerts, and the success that ends them.
 */
export type Hearing = "alerts" | "runs" | "heartbeat" | "incidents";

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
  recipients: Recipients,
  { uid, hearingOf, allowedDomains }: Audience,
  { isAlert, isOfThePast, isSilenced, closesAlert, ...news }: Tidings,
): Notification[] {
  const hears: Record<Hearing, boolean | undefined> = {
    alerts: isAlert,
    runs: !isSilenced,
    heartbeat: (!news.notice || news.notice === "Recovered") && !isOfThePast,
    incidents: isAlert || closesAlert,
  };
  const isHeardIn = (channel: string): boolean | undefined => {
    const hearing = hearingOf(channel);
    return hearing && hears[hearing];
  };
  const addresses = isSilenced ? [] : addressesFor(recipients, isAlert);
  const destinations = [
    { channel: undefined, to: addresses.filter((to) => mayMail(to, allowedDomains)) },
    ...recipients.channels.filter(isHeardIn).map((channel) => ({ channel, to: [channel] })),
  ];
  return destinations
    .filter(({ to }) => to.length > 0)
    .map(({ channel, to }) => ({ id: shortHash([uid, channel, news], 32), channel, to, ...news }));
}
