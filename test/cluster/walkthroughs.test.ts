// The tutorial and the recipes, carried out as they are written. The reader compares the output and the mails with the page.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { succeed, until } from "../support/api.js";
import { CLI } from "../support/cli.js";
import { test } from "../support/fixture.js";
import { mailsTo } from "../support/mailpit.js";
import { AFTERNOON_ZONE, Reader } from "../support/reader.js";
import { busybox, closeTenant, condition, mostAtOnce, Tenant } from "../support/tenant.js";
import { INSTALLING, RECIPES, sectionsOf, TUTORIAL } from "../support/walkthrough.js";

/** For each recipe: what it takes as given, and the claims of its text that its output does not show. */
const AROUND: Record<string, { given?(reader: Reader): Promise<unknown>; claims(reader: Reader): Promise<unknown> }> = {
  "Business days": {
    claims: ({ shop }) => shop.when("payroll", (job) => condition(job)?.status === "True"),
  },

  "A chain": {
    async claims({ shop }) {
      expect(await shop.runs("extract")).toMatchObject([{ verdict: "Succeeded" }]);
      expect(await shop.runs("invoice")).toMatchObject([{ verdict: "Failed" }, { verdict: "Succeeded" }]);
      expect(await shop.runs("send")).toMatchObject([{ verdict: "Skipped" }, { verdict: "Succeeded" }]);
    },
  },

  "Many tenants": {
    async claims({ shop }) {
      const spans = await Promise.all(["acme", "globex", "initech"].map((name) => shop.spans(`report-${name}`)));
      expect(spans.flat()).toHaveLength(3);
      expect(mostAtOnce(spans.flat())).toBeLessThanOrEqual(2);
    },
  },

  "The 03:00 incident": {
    async given({ shop }) {
      const common = { timeZone: AFTERNOON_ZONE, emailOnFailure: [shop.address("oncall")] };
      await shop.create("export", { ...common, schedule: "0 1 * * *", ...busybox("echo Exporting; sleep 3600") });
      await shop.create("billing", {
        ...common,
        schedule: "0 3 * * *",
        ...busybox("echo The orders table is locked by export; exit 1"),
      });
      await Promise.all([shop.trigger("export"), shop.trigger("billing")]);
      await shop.runs("billing");
      await until("the export to hang", async () => (await shop.spans("export")).length > 0);
      await shop.when("export", ({ status }) => !status.active[0].waiting);
      await shop.edit("billing", busybox("echo Billed 42 orders"));
    },
    async claims({ shop }) {
      const [failed, rerun] = await shop.runs("billing", 2);
      expect(rerun).toMatchObject({ verdict: "Succeeded", scheduledTime: failed.scheduledTime });
      expect(await succeed([CLI, "logs", "export", "-n", shop.namespace])).toBe("Exporting\n");
      for (const name of ["billing", "export"]) await shop.when(name, ({ status }) => !status.outbox?.length);
      expect(await mailsTo(shop.address("oncall"))).toMatchObject([{ Subject: expect.stringContaining("billing") }]);
    },
  },

  "The auditor": {
    async given({ shop }) {
      await shop.create(
        "backup",
        { schedule: "0 3 * * *", timeZone: AFTERNOON_ZONE, ...busybox("true") },
        { labels: { task: "nightly" } },
      );
      await succeed([CLI, "trigger", "backup", "-n", shop.namespace]);
      await shop.runs("backup");
      await shop.archived("backup");
    },
    async claims({ folder }) {
      const rows = (await readFile(join(folder, "runs.csv"), "utf8")).trim().split("\n");
      expect(rows).toEqual([expect.stringContaining("verdict"), expect.stringMatching(/backup.*Succeeded/)]);
    },
  },

  "Staging and production": {
    async claims({ shop, staging, production }) {
      await Promise.all([staging.suspended("newsletter", true), production.suspended("newsletter", false)]);
      const { status } = await production.when("newsletter", ({ status }) => status?.defaultRecipients);
      expect(status.defaultRecipients.emailOnFailure).toEqual([shop.address("oncall")]);
      expect(await mailsTo(shop.address("oncall"))).toEqual([]);
    },
  },
};

describe.concurrent("a reader follows", () => {
  test("the tutorial", async ({ onTestFinished }) => {
    const shop = new Tenant();
    onTestFinished(() => closeTenant(shop));
    const reader = await Reader.in(shop);
    for (const section of sectionsOf(TUTORIAL)) if (section.title !== INSTALLING) await reader.follow(section);
    await until("the CronJob to go", async () => !(await shop.cronJob("backup")));
  });

  test.for(sectionsOf(RECIPES))("the recipe $title", async (recipe, { tenant, onTestFinished }) => {
    const reader = await Reader.in(tenant);
    onTestFinished(() => Promise.all([reader.staging, reader.production].map(closeTenant)));
    await reader.getCommand();
    await AROUND[recipe.title].given?.(reader);
    await reader.follow(recipe);
    await AROUND[recipe.title].claims(reader);
  });
});
