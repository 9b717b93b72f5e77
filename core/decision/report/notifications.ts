// Who is told of what.
import { InputError } from "../../errors.js";
import type { Tidings } from "../../policy/alerts.js";
import { addressesFor, mayMail } from "../../policy/recipients.js";
import type { ScheduledJob } from "../../resource/scheduled-job.js";
import type { Notification } from "../../resource/status.js";
import { shortHash } from "../../text.js";
import type { ChannelPolicy, Installation } from "../observation.js";

export function channelPolicy(
  { metadata }: ScheduledJob,
  { channels }: Installation,
  name: string,
): ChannelPolicy | undefined {
  const policy = Object.hasOwn(channels, name) ? channels[name] : undefined;
  return policy?.namespaces?.length && !policy.namespaces.includes(metadata.namespace) ? undefined : policy;
}

export function checkChannels(scheduledJob: ScheduledJob, installation: Installation): void {
  const isKnown = (name: string): boolean => channelPolicy(scheduledJob, installation, name) !== undefined;
  const unknown = scheduledJob.spec.alerts?.channels?.find((name) => !isKnown(name));
  if (unknown === undefined) return;
  const known = Object.keys(installation.channels).filter(isKnown);
  throw new InputError(
    `alerts.channels: "${unknown}" is not a channel of this namespace. Use one that the chart's values define: ${known.join(", ") || "there are none"}.`,
  );
}

/** One mail, and one notification for each channel that hears of it. */
export function notificationsOf(
  scheduledJob: ScheduledJob,
  installation: Installation,
  { isAlert, isOfThePast, ...news }: Tidings,
): Notification[] {
  const { metadata, spec } = scheduledJob;
  const isHeartbeat = news.notice !== "Overrun" && !isOfThePast;
  const hears = (channel: string): boolean => {
    const policy = channelPolicy(scheduledJob, installation, channel)?.hears;
    return policy === "runs" || (policy === "alerts" && isAlert) || (policy === "heartbeat" && isHeartbeat);
  };
  const destinations = [
    { channel: undefined, to: addressesFor(spec, isAlert).filter((to) => mayMail(to, installation.allowedDomains)) },
    ...[...new Set(spec.alerts?.channels)].filter(hears).map((channel) => ({ channel, to: [channel] })),
  ];
  return destinations
    .filter(({ to }) => to.length > 0)
    .map(({ channel, to }) => ({ id: shortHash([metadata.uid, channel, news], 32), channel, to, ...news }));
}
