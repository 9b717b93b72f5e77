// The channels of the test installation. Each posts to its own path on a server that a test starts.
export const CHANNEL_PORT = 18_080;
export const SIGNING_KEY = "not-a-real-key";

export const CHANNELS = {
  hook: { type: "webhook", events: "runs" },
  "silent-hook": { type: "webhook" },
  chat: { type: "slack" },
  monitor: { type: "heartbeat" },
  private: { type: "slack", namespaces: ["elsewhere"] },
};

/** It has no Secret until a test gives it one. */
export const UNSET_CHANNEL = { rotated: { type: "heartbeat" } };
