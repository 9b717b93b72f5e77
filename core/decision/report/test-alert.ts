// A test alert: a marked sample for each recipient and channel of a job, tried once. It has its own part of the
// status, so it touches no verdict, streak, outbox or condition.
import { ANNOTATIONS } from "../../names.js";
import { addressesFor, mayMail } from "../../policy/recipients.js";
import { requestHash } from "../../requests.js";
import type { Ledger } from "../../resource/ledger.js";
import type { ScheduledJob } from "../../resource/scheduled-job.js";
import type { Destination, Notification, TestAlert } from "../../resource/status.js";
import { shortHash, truncate } from "../../text.js";
import { formatTime } from "../../time.js";
import { takeRequest } from "../requests/take.js";
import type { Situation } from "../situation.js";
import { channelPolicy } from "./notifications.js";

/** A notification on its way: one from an outbox, or a test alert's sample. */
export type Outgoing = Notification & { isSample?: true };

type Input = Pick<Situation, "scheduledJob" | "stored" | "receipts" | "installation" | "recipients" | "now">;

/** A job can have a hundred recipients. */
const ANSWER_LENGTH = 300;

/** A new request replaces the earlier test. */
export function keepTestAlert(input: Input, before: Ledger): { ledger: Ledger; testAlert?: TestAlert } {
  const { ledger, request } = takeRequest(input, before, ANNOTATIONS.testAlert);
  const test = request ? begin(input, request.value) : input.stored.testAlert;
  if (!test) return { ledger };
  const destinations = test.destinations.map((destination) => withAnswer(input, test, destination));
  return { ledger, testAlert: { ...test, destinations } };
}

function begin({ recipients, now }: Input, value: string): TestAlert {
  const addresses = addressesFor(recipients, true).map((to) => ({ to }));
  const channels = recipients.channels.map((to) => ({ to, isChannel: true }));
  const request = requestHash(ANNOTATIONS.testAlert, value);
  return { request, time: formatTime(now), destinations: [...addresses, ...channels] };
}

function withAnswer(input: Input, test: TestAlert, destination: Destination): Destination {
  if (destination.delivered !== undefined) return destination;
  const { to } = destination;
  const receipt = input.receipts.get(sampleId(input.scheduledJob, test, destination));
  const answer = whyForbidden(input, destination) ?? (receipt && (receipt.answers?.get(to) ?? receipt.error ?? ""));
  if (answer === undefined) return destination;
  return {
    ...destination,
    delivered: receipt?.delivered.includes(to) ?? false,
    answer: truncate(answer, ANSWER_LENGTH),
  };
}

function whyForbidden({ scheduledJob, installation }: Input, { to, isChannel }: Destination): string | undefined {
  const { allowedDomains = [] } = installation;
  if (!isChannel)
    return mayMail(to, allowedDomains) ? undefined : `Not sent: mail goes only to ${allowedDomains.join(", ")}.`;
  return channelPolicy(scheduledJob, installation, to) ? undefined : "Not sent: it is not a channel of this namespace.";
}

/** What is still to be sent: one mail to all, as a real alert is, and one sample for each channel. */
export function samplesOf(scheduledJob: ScheduledJob): Outgoing[] {
  const { testAlert } = scheduledJob.status ?? {};
  if (!testAlert) return [];
  const run = { scheduledTime: testAlert.time, trigger: "Manual" } as const;
  const samples = new Map<string, Outgoing>();
  for (const destination of testAlert.destinations.filter(({ delivered }) => delivered === undefined)) {
    const id = sampleId(scheduledJob, testAlert, destination);
    const to = [...(samples.get(id)?.to ?? []), destination.to];
    samples.set(id, { id, channel: channelOf(destination), to, run, isSample: true });
  }
  return [...samples.values()];
}

function sampleId({ metadata }: ScheduledJob, { request }: TestAlert, destination: Destination): string {
  return shortHash([metadata.uid, request, channelOf(destination)], 32);
}

function channelOf({ isChannel, to }: Destination): string | undefined {
  return isChannel ? to : undefined;
}
