// Tests that look at the dashboard in Chromium. With SCREENSHOTS set to a folder, each view leaves a picture there.
import { join } from "node:path";
import axe from "axe-core";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { expect } from "vitest";
import { launchBrowser, startDashboard } from "./dashboard.js";
import { test as base } from "./fixture.js";
import { PATIENCE_MS } from "./patience.js";

interface Fixtures {
  browser: Browser;
  /** A blank page with cookies of its own. It may not throw, break its policy, or ask any but these origins. */
  newPage: (origins: string[], options?: BrowserContextOptions) => Promise<Page>;
  /** Starts `cronward dashboard` with these arguments, and opens a page on it. */
  open: (...args: string[]) => Promise<{ page: Page; url: string; stop: () => void }>;
}

export const test = base.extend<Fixtures>({
  browser: [
    // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const browser = await launchBrowser();
      await use(browser);
      await browser.close();
    },
    { scope: "file" },
  ],
  newPage: async ({ browser }, use) => {
    const [complaints, pages] = [[], []];
    await use(async (origins, options) => {
      const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
      pages.push(page);
      page.setDefaultTimeout(PATIENCE_MS);
      page.on("pageerror", (error) => complaints.push(error));
      page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && complaints.push(line.text()));
      page.on("request", (asked) => origins.includes(new URL(asked.url()).origin) || complaints.push(asked.url()));
      return page;
    });
    for (const page of pages) await page.close();
    expect(complaints).toEqual([]);
  },
  open: async ({ newPage }, use) => {
    const stops = [];
    await use(async (...args) => {
      const { url, stop } = await startDashboard(...args);
      stops.push(stop);
      const page = await newPage([new URL(url).origin]);
      await page.goto(url);
      return { page, url, stop };
    });
    for (const stop of stops) stop();
  },
});

export const shows = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

/** In dark on a phone and in light at a desk: no accessibility rule is broken, and nothing scrolls sideways. */
export async function expectUsable(page: Page, view: string) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["light", 1280],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${view}-${colorScheme}.png`), fullPage: true });
    const { violations } = await page.evaluate("axe.run({ preload: false })");
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
  }
}
