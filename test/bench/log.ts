// The operator's highest memory after mailing a hostile log, against that after an ordinary one.
import { residentMemory } from "../harness/cluster.js";
import { awaitMails } from "../support/mailpit.js";
import { leaderPid, scaleOperator } from "../support/operator.js";
import { busybox, closeTenant, openTenant } from "../support/tenant.js";
import { report } from "./report.js";

const LOGS = {
  "1 GB of lines": `yes ${"x".repeat(999)} | head -c 1000000000`,
  "100 MB of binary data": "head -c 100000000 /dev/urandom",
  "One line of 1 GB": "head -c 1000000000 /dev/zero",
};

async function peakAfter(script: string) {
  await scaleOperator(0);
  await scaleOperator(1);
  const tenant = await openTenant();
  await tenant.create("noisy", { schedule: "manual", ...busybox(script), email: [tenant.address("all")] });
  await tenant.trigger("noisy");
  const [{ Subject, Text }] = await awaitMails(tenant.address("all"));
  if (!Subject.endsWith("Succeeded") || Text.includes("No log is available")) throw new Error(Text);
  await closeTenant(tenant);
  return (await residentMemory(await leaderPid())).peak;
}

const baseline = await peakAfter("seq 100");
for (const [log, script] of Object.entries(LOGS)) report(log, { ours: await peakAfter(script), baseline, unit: "MB" });
