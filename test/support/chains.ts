// ScheduledJobs that run after one another, as the operator leaves them.
import { NOON, scheduledJob, stored } from "./objects.js";

export const [MONDAY, TUESDAY] = ["2027-05-31T07:00:00Z", "2027-06-01T07:00:00Z"];

export const succeeded = (scheduledTime = TUESDAY, more = {}) => ({
  scheduledTime,
  trigger: "Schedule",
  verdict: "Succeeded",
  jobName: "ran",
  ...more,
});
export const failed = (time = TUESDAY, more = {}) =>
  succeeded(time, { verdict: "Failed", reason: "ExitCode", exitCode: 3, message: "It exited with 3.", ...more });
export const ruledOut = (time = TUESDAY, more = {}) =>
  succeeded(time, { verdict: "Skipped", reason: "Upstream", message: "Its parent failed.", ...more });

/** Without parents it is a head, due at 09:00 in Berlin. */
export function step(name: string, after: string[], status = {}, spec = {}) {
  const isHead = after.length === 0;
  const timing = isHead ? { schedule: "0 9 * * *", timeZone: "Europe/Berlin" } : { schedule: undefined, after };
  const metadata = stored(name, NOON - 30 * 86_400_000);
  const waves = isHead ? undefined : { parents: after, since: metadata.creationTimestamp, watermark: TUESDAY };
  const chain = isHead ? undefined : { head: "extract", timeZone: "Europe/Berlin" };
  const ledger = { uid: metadata.uid, watermark: TUESDAY, waves, ...status.ledger };
  return { ...scheduledJob({ ...timing, ...spec }), metadata, status: { state: "Active", chain, ...status, ledger } };
}

/** extract, then invoice and ledger, then report. Each argument is a job's history, or its status. */
export function diamond(...statuses) {
  const links = { extract: [], invoice: ["extract"], ledger: ["extract"], report: ["invoice", "ledger"] };
  return Object.entries(links).map(([name, after], index) =>
    step(name, after, Array.isArray(statuses[index]) ? { runs: statuses[index] } : statuses[index]),
  );
}
