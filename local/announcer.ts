import { hostname } from "node:os";
import type { LocalJob } from "./rules/job.js";
import { countVerdict } from "../core/policy/alerts.js";
import { addressesFor } from "../core/policy/recipients.js";
import type { Run } from "../core/resource/status.js";
import { shortHash } from "../core/text.js";
import { Mailer, type SmtpSettings } from "../notify/smtp.js";
import { log } from "../runner/log.js";
import { describeEnd, isFailure } from "../core/resource/runs.js";

/** Logs verdicts and mails them. Mails go out one by one in the background, so a slow server holds up no job. */
export class Announcer {
  private readonly mailer?: Mailer;
  private sending = Promise.resolve();

  constructor(
    smtp: SmtpSettings | undefined,
    private readonly stateDir: string,
  ) {
    this.mailer = smtp && new Mailer(smtp);
  }

  announce(job: LocalJob, run: Run, logTail?: string): void {
    const { verdict, reason, scheduledTime, count } = run;
    const level = isFailure({ verdict }) ? "error" : "info";
    const what = count ? `${count} runs up to ${scheduledTime}` : `run of ${scheduledTime}`;

    log(level, `${job.name}, ${what}: ${describeEnd(run)}`, { job: job.name, verdict, reason, scheduledTime, count });
    this.sending = this.sending.then(() => this.mail(job, run, logTail));
  }

  /** Waits for the mails that are on their way. */
  async close(): Promise<void> {
    await this.sending;
    this.mailer?.close();
  }

  private async mail({ name, options }: LocalJob, run: Run, logTail: string | undefined): Promise<void> {
    // Local mode keeps no streak and has the default `alerts`, so each failure is an alert.
    const { tidings } = countVerdict({}, run, {}, Date.now());
    const to = tidings ? addressesFor(options, tidings.isAlert) : [];
    if (to.length === 0) return;
    if (!this.mailer) return log("warn", `${name} asks for mail, but SMTP_URL is not set.`, { job: name });
    const id = shortHash([hostname(), this.stateDir, name, run], 32);
    const content = options.alerts?.includeLog === false ? { withoutLog: true } : { log: logTail };
    const { error } = await this.mailer.send({ job: { name }, notification: { id, to, run }, ...content });
    if (error) log("error", `The mail about ${name} did not reach everyone: ${error}`, { job: name });
  }
}
