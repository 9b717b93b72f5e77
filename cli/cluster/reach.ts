// Whether anybody would hear of a job's failure.
import { addressesFor, mayMail, recipientsOf } from "../../core/policy/recipients.js";
import type { ScheduledJob } from "../../core/resource/scheduled-job.js";
import type { Settings } from "./installation.js";

/** The cause and its fix. Without the settings, which not everyone may read, mail is taken to work. */
export function whyNobodyIsTold({ spec, status }: ScheduledJob, settings: Settings | undefined): string | undefined {
  const recipients = recipientsOf(spec, status?.defaultRecipients);
  const addresses = addressesFor(recipients, true);
  if (recipients.channels.length > 0) return undefined;
  if (addresses.length === 0) {
    return "Nobody is named. Set emailOnFailure or alerts.channels, the namespace's annotation cronward.dev/email-on-failure, or the chart's notifications.fallback.";
  }
  if (!settings) return undefined;
  const { SMTP_HOST, CRONWARD_ALLOWED_DOMAINS = "" } = settings.data ?? {};
  if (!SMTP_HOST) return "No mail is sent. Set smtp.host in the chart's values, or use a channel.";
  const domains = CRONWARD_ALLOWED_DOMAINS.toLowerCase().match(/[^\s,]+/g) ?? [];
  if (addresses.some((address) => mayMail(address, domains))) return undefined;
  return `Mail goes only to ${domains.join(", ")}. Use an address there.`;
}
