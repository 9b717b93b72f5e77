// Tests that look at the installation's dashboard in Chromium.
import type { Page } from "playwright-core";
import { test as base } from "./pages.js";
import { openSite, type Site } from "./shared-dashboard.js";

interface Fixtures {
  site: Site;
  /** A blank page of somebody who has logged in nowhere. */
  newBrowser: () => Promise<Page>;
}

export const test = base.extend<Fixtures>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const site = await openSite();
      await use(site);
      site.close();
    },
    { scope: "file" },
  ],
  newBrowser: ({ site, newPage }, use) => use(() => newPage(site.origins, { ignoreHTTPSErrors: true })),
});
