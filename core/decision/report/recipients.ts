// Who is alerted for a job that names nobody: those whom its namespace names, or else the chart's fallback.
import { ANNOTATIONS } from "../../names.js";
import { distinct, namesNobody } from "../../policy/recipients.js";
import { ADDRESS_LIMIT, addressSchema, CHANNEL_LIMIT } from "../../resource/spec.js";
import type { DefaultRecipients } from "../../resource/status.js";
import { truncate } from "../../text.js";
import type { Observation } from "../observation.js";
import { channelPolicy } from "./notifications.js";

export const RECIPIENT_KEYS = [ANNOTATIONS.emailOnFailure, ANNOTATIONS.channels];

type Input = Pick<Observation, "scheduledJob" | "toggles" | "installation">;

/** A mistake in a namespace's list costs only that entry. With none left, the fallback is alerted. */
export function findDefaultRecipients({ scheduledJob, toggles, installation }: Input): {
  defaults?: DefaultRecipients;
  complaints: string[];
} {
  if (!namesNobody(scheduledJob.spec)) return { complaints: [] };
  const annotations = toggles.namespace?.annotations ?? {};
  const isChannel = (name: string): boolean => channelPolicy(scheduledJob, installation, name) !== undefined;
  const addresses = readList(annotations, ANNOTATIONS.emailOnFailure, {
    limit: ADDRESS_LIMIT,
    isValid: (entry) => addressSchema.safeParse(entry).success,
    kind: "a mail address such as oncall@example.com",
  });
  const channels = readList(annotations, ANNOTATIONS.channels, {
    limit: CHANNEL_LIMIT,
    isValid: isChannel,
    kind: "a channel that the chart's values give this namespace",
  });
  const { emailOnFailure = [], channels: fallbackChannels = [] } = installation.fallback ?? {};
  const candidates: DefaultRecipients[] = [
    { source: "namespace", emailOnFailure: addresses.entries, channels: channels.entries },
    { source: "chart", emailOnFailure, channels: fallbackChannels.filter(isChannel) },
  ];
  return {
    defaults: candidates.find(({ emailOnFailure, channels }) => emailOnFailure.length + channels.length > 0),
    complaints: [...addresses.complaints, ...channels.complaints],
  };
}

function readList(
  annotations: Record<string, string>,
  key: string,
  { limit, isValid, kind }: { limit: number; isValid: (entry: string) => boolean; kind: string },
): { entries: string[]; complaints: string[] } {
  const all = distinct(annotations[key]?.match(/[^\s,;]+/g) ?? []);
  const considered = all.slice(0, limit);
  const complaints: string[] = [];
  const invalid = considered.find((entry) => !isValid(entry));
  if (invalid) complaints.push(`The namespace's ${key}: "${truncate(invalid, 60)}" is not ${kind}. Correct it.`);
  if (all.length > limit) complaints.push(`The namespace's ${key}: only the first ${limit} count. Shorten the list.`);
  return { entries: considered.filter(isValid), complaints };
}
