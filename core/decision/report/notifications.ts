// The channels that a namespace may use.
import { InputError } from "../../errors.js";
import type { Tidings } from "../../policy/alerts.js";
import { notificationsFor } from "../../policy/notifications.js";
import type { ScheduledJob } from "../../resource/scheduled-job.js";
import type { Notification } from "../../resource/status.js";
import type { ChannelPolicy, Installation } from "../observation.js";
import type { Situation } from "../situation.js";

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

export function notificationsOf(
  { scheduledJob: job, installation, recipients }: Pick<Situation, "scheduledJob" | "installation" | "recipients">,
  tidings: Tidings,
): Notification[] {
  const audience = {
    uid: job.metadata.uid,
    hearingOf: (channel: string) => channelPolicy(job, installation, channel)?.hears,
    allowedDomains: installation.allowedDomains,
  };
  return notificationsFor(recipients, audience, tidings);
}
