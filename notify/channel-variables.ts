// The environment variables that define channels, for the operator and for local mode.
import { join } from "node:path";
import { z } from "zod";
import type { Hearing } from "../core/policy/notifications.js";
import { CHANNEL_TYPES, type ChannelSettings } from "./channel.js";
import { secretIn } from "./secret.js";

export interface DefinedChannel extends ChannelSettings {
  hears: Hearing;
  namespaces?: string[];
}

/** A variable that holds JSON. */
export function json<T>(schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((text, { issues }) => {
    try {
      return JSON.parse(text as string) as unknown;
    } catch {
      issues.push({ code: "custom", message: "It is not valid JSON", input: text });
    }
  }, schema);
}

const channel = z.object({
  type: z.enum(CHANNEL_TYPES),
  events: z.enum(["alerts", "runs"]).default("alerts"),
  namespaces: z.array(z.string()).optional(),
});

export const channelVariables = z.object({
  CRONWARD_CHANNELS: json(z.record(z.string(), channel)).default({}),
  /** It has a folder for each channel, with a file for each key of its Secret. */
  CHANNEL_SECRETS_DIR: z.string().default(""),
});

const FIXED_HEARINGS: Partial<Record<ChannelSettings["type"], Hearing>> = {
  heartbeat: "heartbeat",
  pagerduty: "incidents",
};

export function channelsOf(env: z.infer<typeof channelVariables>): Record<string, DefinedChannel> {
  return Object.fromEntries(
    Object.entries(env.CRONWARD_CHANNELS).map(([name, { type, events, namespaces }]) => [
      name,
      {
        type,
        secret: secretIn(join(env.CHANNEL_SECRETS_DIR, name)),
        hears: FIXED_HEARINGS[type] ?? events,
        namespaces,
      },
    ]),
  );
}
