import { expect } from "vitest";
import { checkMetadata } from "../../cli/manifests/metadata.js";
import { attempt } from "../../core/errors.js";
import { hasCode } from "../../kube/api-error.js";
import { api, paths } from "../support/api.js";
import { test } from "../support/fixture.js";

const TEXTS = ["a", "A_b.c", "a.b-c", "-a", "a-", "a..b", "a b", "é", "", "a.b/c", "A.b/c", "/a", "a/b/c", "a\n"];
const LONG = [63, 64, 253, 254].map((length) => "a".repeat(length));
const owner = { apiVersion: "v1", kind: "ConfigMap", name: "a", uid: "1" };

const SAMPLES = [
  ...[...TEXTS, ...LONG].flatMap((text) => [
    { name: text },
    { generateName: text },
    { labels: { [text]: "a" } },
    { labels: { a: text } },
    { annotations: { [text]: text } },
    { finalizers: [text] },
  ]),
  ...[1, true, null, {}].flatMap((a) => [{ name: a }, { labels: { a } }, { annotations: { a } }]),
  ...[0, 1].map((over) => ({ annotations: { a: "x".repeat(256 * 1024 - 1 + over) } })),
  { labels: null, creationTimestamp: null },
  { labels: ["a"] },
  { lables: {} },
  { creationTimestamp: "yesterday" },
  { finalizers: ["orphan", "foregroundDeletion"] },
  { ownerReferences: [owner] },
  { ownerReferences: [{ ...owner, uid: "" }] },
  { ownerReferences: ["1", "2"].map((uid) => ({ ...owner, uid, controller: true })) },
];

test("offline, metadata is refused exactly where the API server refuses it", async ({ tenant }) => {
  for (const sample of SAMPLES) {
    const metadata = { name: "job", ...sample };
    const job = {
      apiVersion: "cronward.dev/v1",
      kind: "ScheduledJob",
      metadata,
      spec: { schedule: "manual", image: "a" },
    };
    const isRefused = await api
      .create(paths.scheduledJobs(tenant.namespace), job, { dryRun: "All", fieldValidation: "Strict" })
      .then(
        () => false,
        (error) => hasCode(error, 400, 422) || Promise.reject(error),
      );
    expect
      .soft(attempt(() => checkMetadata(metadata)) instanceof Error, JSON.stringify(sample).slice(0, 100))
      .toBe(isRefused);
  }
});
