import type { Notification, Run } from "../../../core/resource/status.js";
import type { Report } from "../../../notify/message.js";

export const failedRun: Run = {
  scheduledTime: "2026-03-01T03:00:00Z",
  trigger: "Schedule",
  jobName: "cleanup-29538900",
  startTime: "2026-03-01T03:00:02Z",
  endTime: "2026-03-01T03:01:07Z",
  exitCode: 3,
  verdict: "Failed",
  reason: "ExitCode",
  message: "The command exited with code 3.",
};

export function reportOf(notification: Partial<Notification> = {}, log?: string): Report {
  return {
    job: { namespace: "shop", name: "cleanup" },
    notification: { id: "run-1", to: ["oncall@example.com"], run: failedRun, ...notification },
    log: log === undefined ? undefined : { text: log },
  };
}
