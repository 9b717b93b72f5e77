// Who is told of what.
import { InputError } from "../errors.js";
import { distinct, mayMail } from "../recipients.js";
import { alertsSchema } from "../resource/spec.js";
import type { Notification, Run } from "../resource/status.js";
import { shortHash } from "../text.js";
import { formatTime, SECOND } from "../time.js";
import type { Draft } from "./draft.js";
import { currentLockId, holderNames } from "./lock.js";
import type { ChannelPolicy } from "./observation.js";
import { owe } from "./outbox.js";

const DEFAULTS = alertsSchema.parse({});

function channelPolicy({ observation, scheduledJob }: Draft, name: string): ChannelPolicy | undefined {
  const { channels } = observation.installation;
  const policy = Object.hasOwn(channels, name) ? channels[name] : undefined;
  return policy?.namespaces?.length && !policy.namespaces.includes(scheduledJob.metadata.namespace)
    ? undefined
    : policy;
}

export function checkChannels(draft: Draft): void {
  const unknown = draft.spec.alerts?.channels?.find((name) => !channelPolicy(draft, name));
  if (unknown === undefined) return;
  const known = Object.keys(draft.observation.installation.channels).filter((name) => channelPolicy(draft, name));
  throw new InputError(
    `alerts.channels: "${unknown}" is not a channel of this namespace. Use one that the chart's values define: ${known.join(", ") || "there are none"}.`,
  );
}

/** Counts a verdict towards the streak of failures, and enters the notifications that it owes. */
export function notifyOfVerdict(draft: Draft, run: Run): void {
  if (run.verdict === "Skipped") return;
  const { status, ledger, now } = draft;
  const { afterFailures, repeatSeconds, onRecovery } = draft.spec.alerts ?? DEFAULTS;
  if (run.verdict === "Succeeded") {
    const hasRecovered = onRecovery && ledger.lastAlert !== undefined;
    Object.assign(status, { consecutiveFailures: 0, lastSuccessTime: run.endTime });
    ledger.lastAlert = undefined;
    return notify(draft, { run, notice: hasRecovered ? "Recovered" : undefined }, hasRecovered);
  }
  status.lastFailure = run;
  status.consecutiveFailures = (status.consecutiveFailures ?? 0) + (run.count ?? 1);
  const isTooSoon = ledger.lastAlert !== undefined && now < Date.parse(ledger.lastAlert) + repeatSeconds * SECOND;
  const isAlert = status.consecutiveFailures >= afterFailures && !isTooSoon;
  if (isAlert) ledger.lastAlert = formatTime(now);
  notify(draft, { run }, isAlert);
}

export function warnOfOverrun(draft: Draft): void {
  const { ledger, spec } = draft;
  const { blocked } = ledger;
  if (!blocked) return;
  const lockId = currentLockId(draft);
  const isAboutToStart =
    lockId && draft.observation.lockOf(lockId).lease?.metadata.ownerReferences?.[0]?.name === blocked.holder;
  const isRunning = lockId && holderNames(draft, lockId).includes(blocked.holder);
  if (!isRunning) {
    if (!isAboutToStart) ledger.blocked = undefined;
    return;
  }
  const { overrunAfterSeconds } = spec.alerts ?? DEFAULTS;
  if (blocked.warned || !draft.reached(Date.parse(blocked.since) + overrunAfterSeconds * SECOND)) return;

  ledger.blocked = { ...blocked, warned: true };
  const message = `The Job ${blocked.holder} is still running, and has blocked later runs since ${blocked.since}.`;
  draft.events.push({ type: "Warning", reason: "Overrun", message });
  const run = { scheduledTime: blocked.since, trigger: "Schedule", jobName: blocked.holder, message } as const;
  notify(draft, { run, notice: "Overrun" }, true);
}

function notify(draft: Draft, news: Pick<Notification, "run" | "notice">, isAlert: boolean): void {
  const { spec, status, scheduledJob } = draft;
  const hears = (channel: string): boolean => {
    const policy = channelPolicy(draft, channel)?.hears;
    return (
      policy === "runs" || (policy === "alerts" && isAlert) || (policy === "heartbeat" && news.notice !== "Overrun")
    );
  };
  const addresses = distinct([...(spec.email ?? []), ...(isAlert ? (spec.emailOnFailure ?? []) : [])]);
  const destinations = [
    { channel: undefined, to: addresses.filter((to) => mayMail(to, draft.observation.installation.allowedDomains)) },
    ...[...new Set(spec.alerts?.channels)].filter(hears).map((channel) => ({ channel, to: [channel] })),
  ];
  for (const { channel, to } of destinations.filter(({ to }) => to.length > 0)) {
    const id = shortHash([scheduledJob.metadata.uid, channel, news], 32);
    status.outbox = owe(status.outbox ?? [], { id, channel, to, ...news });
  }
}
