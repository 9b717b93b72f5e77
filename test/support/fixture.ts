import { test as base } from "vitest";
import { operatorRestarts } from "./operator.js";
import { closeTenant, openTenant, type Tenant } from "./tenant.js";

/** A test that is given a namespace of its own. */
export const test = base.extend<{ tenant: Tenant }>({
  tenant: async ({ task, onTestFailed }, use) => {
    // A restart fails many tests at once, and later tests replace the pod that shows it.
    onTestFailed(async () => void task.result.errors.push(...(await operatorRestarts())));
    const tenant = await openTenant();
    await use(tenant);
    // A wait that ran out does not say why, and the jobs are about to go.
    if (task.result.state === "fail") task.result.errors.push(...(await tenant.describeJobs()));
    await closeTenant(tenant);
  },
});
