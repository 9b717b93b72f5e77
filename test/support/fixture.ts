import { test as base } from "vitest";
import { closeTenant, openTenant, type Tenant } from "./tenant.js";

/** A test that is given a namespace of its own. */
export const test = base.extend<{ tenant: Tenant }>({
  // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
  tenant: async ({}, use) => {
    const tenant = await openTenant();
    await use(tenant);
    await closeTenant(tenant);
  },
});
