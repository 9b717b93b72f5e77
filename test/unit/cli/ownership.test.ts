import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { differences } from "../../../cli/shipping/differences.js";
import { Origin } from "../../../cli/shipping/origin.js";
import { describeTakeover, ownershipOf } from "../../../cli/shipping/ownership.js";
import { folderWith } from "../../support/cli.js";

const PACKAGE = { "package.json": '{ "name": "@acme/shop" }' };

test.for([
  [{ ...PACKAGE, "src/package.json": '{ "type": "module" }' }, "@acme/shop/src/jobs.ts"],
  [{ ".git/HEAD": "" }, "src/jobs.ts"],
  [{}, "jobs.ts"],
])("beside %j, src/jobs.ts is known as %s, also through a link", async ([files, name]) => {
  const [folder, link] = [await folderWith({ ...files, "src/jobs.ts": "" }), join(await folderWith({}), "current")];
  await symlink(join(folder, "src"), link);
  expect([join(folder, "src/jobs.ts"), join(link, "jobs.ts")].map((file) => new Origin(file).name)).toEqual([
    name,
    name,
  ]);
});

const job = (name: string, file?: string, project = "shop") => ({
  metadata: {
    name,
    namespace: "shop",
    labels: { "cronward.dev/project": project },
    annotations: { "cronward.dev/jobs-file": file },
  },
});

async function ownership(existing, ...names: string[]) {
  const origin = new Origin(join(await folderWith({ ...PACKAGE, "jobs.ts": "", "billing.ts": "" }), "jobs.ts"));
  const found = ownershipOf(existing, { project: "shop", origin, scheduledJobs: names.map((name) => job(name)) });
  return Object.fromEntries(
    Object.entries(found).map(([key, jobs]) => [key, jobs.map(({ metadata }) => metadata.name)]),
  );
}

test("a file prunes only what came from it, and takes over its jobs from a file that is gone", async () => {
  const existing = [
    job("kept", "@acme/shop/jobs.ts"),
    job("gone", "@acme/shop/jobs.ts"),
    job("invoice", "@acme/shop/billing.ts"),
    job("renamed", "@acme/shop/old.ts"),
    job("left-behind", "@acme/shop/old.ts"),
    job("other-package", "@acme/blog/jobs.ts"),
    job("other-project", "@acme/shop/jobs.ts", "staging"),
    job("unmarked-kept"),
    job("unmarked"),
  ];
  expect(await ownership(existing, "kept", "renamed", "unmarked-kept", "new")).toEqual({
    kept: ["kept", "renamed", "unmarked-kept"],
    departed: ["gone"],
    strays: ["left-behind", "other-package", "unmarked"],
  });
});

test("taking a job over from another file is said", () => {
  const claim = { origin: { name: "@acme/shop/jobs.ts" } };
  const notes = ["@acme/blog/jobs.ts", "@acme/shop/jobs.ts", undefined].map((from) =>
    describeTakeover(job("sync", from), claim),
  );
  expect(notes).toEqual([expect.stringContaining("sync came from @acme/blog/jobs.ts"), undefined, undefined]);
});

test("two files cannot take turns at one job", async () => {
  await expect(ownership([job("invoice", "@acme/shop/billing.ts")], "invoice")).rejects.toThrow(
    /came from @acme\/shop\/billing.ts.*annotate --overwrite sj invoice 'cronward.dev\/jobs-file=@acme\/shop\/jobs.ts'/,
  );
});

test("a dry run names each field that changes, and shows no value that may be secret", () => {
  const env = (value: string) => [{ name: "TOKEN", value }];
  const before = { schedule: "@daily", email: ["a@x"], tenant: "north", env: env("old"), payload: { token: "old" } };
  const after = {
    schedule: "@hourly",
    email: ["a@x", "b@x"],
    env: env("new"),
    podTemplate: { spec: { containers: [{ env: env("new") }] } },
  };
  expect(differences({ metadata: {}, spec: before }, { metadata: {}, spec: after })).toEqual([
    'spec.schedule: "@daily" -> "@hourly"',
    'spec.email: ["a@x"] -> ["a@x","b@x"]',
    'spec.tenant: "north" -> (none)',
    "spec.env.0.value: changed",
    "spec.payload.token: removed",
    "spec.podTemplate.spec.containers.0.env.0.name: added",
    "spec.podTemplate.spec.containers.0.env.0.value: added",
  ]);
});
