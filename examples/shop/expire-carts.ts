import { defineJob } from "cronward";

export const expireCarts = defineJob<{ url: string }>({
  name: "expire_carts",

  configure(job) {
    job.everyHour().timeoutSeconds(60).retries(2).emailOnFailure(["oncall@example.com"]);
  },

  async execute({ logger, payload, runId, signal }) {
    // Every attempt at one occurrence has the same runId, so the server can tell a retry from new work.
    const response = await fetch(payload.url, { method: "POST", headers: { "Idempotency-Key": runId }, signal });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`The shop answered ${response.status}.`);
    logger.info("Old carts expired.");
  },
});
