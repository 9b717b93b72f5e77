// The billing run, a jobs file of its own: cronward apply --jobs billing.ts
import { defineCalendar, defineJob, register, type Job } from "cronward";

const TENANTS = Array.from({ length: 50 }, (_, index) => `tenant-${index + 1}`);

/** At most three runs reach the billing database at once, whichever their tenant and step. */
const DATABASE = { name: "billing-database", size: 3 };

export const bankHolidays = defineCalendar({
  name: "bank_holidays",
  days: [
    { date: "2027-01-01", name: "New Year's Day" },
    { date: "2027-03-26", to: "2027-03-29", name: "Easter" },
    { date: "2027-05-03", name: "Early May bank holiday" },
  ],
});

/** The head of a chain says when all of it runs. */
const extract = defineJob({
  name: "extract",

  configure(job) {
    job
      .cron("0 6 * * MON-FRI")
      .timeZone("Europe/London")
      .except({ calendar: bankHolidays })
      .notAfter("2027-03-31")
      .pool(DATABASE)
      .retries(2)
      .emailOnFailure("oncall@example.com");
  },

  execute({ logger, tenant, skip }) {
    const orders = unbilledOrdersOf(tenant);
    // The steps below are then skipped too, and nobody is alerted.
    if (orders === 0) skip(`${tenant} has no unbilled orders.`);
    logger.info(`Extracted ${orders} orders of ${tenant}.`);
  },
});

const invoice = defineJob({
  name: "invoice",

  configure(job) {
    job.pool(DATABASE).emailOnFailure("oncall@example.com");
  },

  execute({ logger, tenant, scheduledTime }) {
    // Every step has the head's scheduled time, however long it has waited.
    logger.info(`Invoiced ${tenant} up to ${scheduledTime.toISOString()}.`);
  },
});

const report = defineJob({
  name: "report",

  configure(job) {
    job.pool(DATABASE).email("accounts@example.com");
  },

  execute({ logger, tenant }) {
    logger.info(`${tenant} has been billed for ${unbilledOrdersOf(tenant)} orders.`);
  },
});

/** Each tenant has a chain of its own, so one that fails holds up no other. */
function billingOf(tenant: string): Job[] {
  const step = (job: Job, parent?: Job): Job =>
    register(job, { name: `${job.name}-${tenant}`, tenant, configure: (step) => parent && step.after(parent) });

  const extracted = step(extract);
  const invoiced = step(invoice, extracted);
  return [extracted, invoiced, step(report, invoiced)];
}

/** Sample figures, so that the example needs no database. */
function unbilledOrdersOf(tenant = ""): number {
  return Number(tenant.at(-1));
}

export default TENANTS.flatMap(billingOf);
