import type { Job, JobConfiguration, JobContext } from "cronward";
import type { Orders } from "./orders.js";

const DAY_MS = 86_400_000;

/** The mail of a run carries its log, so logging the report sends it. */
export class SendDailyReport implements Job {
  readonly name = "send_daily_report";

  constructor(private readonly orders: Orders) {}

  configure(job: JobConfiguration): void {
    job.cron("0 8 * * *").timeZone("Europe/Berlin").email(["owner@example.com"]).emailOnFailure(["oncall@example.com"]);
  }

  async execute({ logger, scheduledTime }: JobContext): Promise<void> {
    // Counted back from the scheduled time, so that a late run reports the same orders.
    const orders = await this.orders.placedBetween(new Date(scheduledTime.getTime() - DAY_MS), scheduledTime);
    const cents = orders.reduce((sum, order) => sum + order.cents, 0);
    logger.info(`${orders.length} orders in 24 hours, worth ${(cents / 100).toFixed(2)} EUR.`);
  }
}
