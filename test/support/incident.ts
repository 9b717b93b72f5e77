// A namespace on a bad morning, as the API server would return it.
import { formatTime } from "../../core/time.js";
import { scheduledJob } from "./objects.js";

export function incidentAt(now: number) {
  const ago = (minutes: number) => formatTime(now - minutes * 60_000);
  const ended = (jobName: string, minutes: number, outcome: object) => ({
    jobName,
    trigger: "Schedule",
    scheduledTime: ago(minutes),
    startTime: ago(minutes),
    endTime: ago(minutes - 2),
    ...outcome,
  });
  const job = (name: string, spec: object, status: object) => ({
    ...scheduledJob({ schedule: "0 3 * * *", ...spec }, name),
    status: { observedGeneration: 1, state: "Active", nextRunTime: ago(-900), ...status },
  });
  const failure = ended("backup-2", 540, { verdict: "Failed", reason: "ExitCode", message: "It exited with 3." });
  const stop = { verdict: "Failed", reason: "Stopped", message: "It was stopped.", by: "alice" };
  const waiting = { reason: "Lock", message: "It waits for the lock ledger." };
  return {
    failed: job(
      "backup",
      { timeZone: "Europe/Berlin", alerts: { runbook: "https://wiki.example.com/backup", slowFactor: 2 } },
      {
        runs: [failure, ended("backup-1", 1980, { verdict: "Succeeded" })],
        lastFailure: failure,
        lastSuccessTime: ago(1978),
        consecutiveFailures: 1,
        silenced: { until: ago(-120), by: "bob", reason: "disk on order" },
        defaultRecipients: { source: "namespace", emailOnFailure: ["team@example.com"], channels: ["pager"] },
      },
    ),
    hung: job(
      "billing",
      { lockName: "ledger", emailOnFailure: ["oncall@example.com"] },
      {
        active: [
          { jobName: "billing-2", trigger: "Schedule", scheduledTime: ago(192), startTime: ago(192), admitted: true },
        ],
        runs: [ended("billing-1", 1632, { verdict: "Succeeded" })],
        lastSuccessTime: ago(1630),
      },
    ),
    waiting: job(
      "export",
      { lockName: "ledger" },
      {
        active: [
          {
            jobName: "export-m1",
            trigger: "Manual",
            by: "carol",
            scheduledTime: ago(5),
            waiting,
            payload: '"private"',
          },
        ],
      },
    ),
    stopped: job(
      "report",
      { timeZone: "Asia/Tokyo" },
      {
        state: "Disabled",
        nextRunTime: undefined,
        runs: [ended("report-1", 60, stop)],
        disabled: {
          level: "namespace",
          reason: "migration",
          by: "dave",
          others: [{ level: "job", reason: "true", until: ago(-60), by: "alice" }],
        },
      },
    ),
  };
}
