import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { parse } from "yaml";
import { succeed } from "../support/api.js";
import { test } from "../support/fixture.js";
import { NOT_DUE } from "../support/tenant.js";

const [script] = Object.values(parse(readFileSync("argocd/health.yaml", "utf8")).data);

function toLua(value): string {
  if (typeof value !== "object") return JSON.stringify(value);
  const entries = Object.entries(value).map(
    ([key, member]) => (Array.isArray(value) ? "" : `[ ${toLua(key)} ] = `) + toLua(member),
  );
  return `{${entries.join()}}`;
}

/** As Argo CD runs it: with the object in `obj`, and without the standard libraries. */
async function healthOf(job) {
  const input = `print(load([==[${script}]==], "health", "t", { obj = ${toLua(job)}, ipairs = ipairs })().status)`;
  return (await succeed(["lua", "-"], { input })).trim();
}

test("Argo CD's health check follows a job", async ({ tenant }) => {
  expect(await healthOf(await tenant.post("work", { schedule: NOT_DUE, command: ["true"] }))).toBe("Progressing");
  const ready = await tenant.observed("work");
  expect(await healthOf(ready)).toBe("Healthy");
  expect(await healthOf({ ...ready, metadata: { generation: 2 } })).toBe("Progressing");
  expect(await healthOf(await tenant.edit("work", { suspend: true }))).toBe("Healthy");
  expect(await healthOf(await tenant.edit("work", { schedule: "soon" }))).toBe("Degraded");
});
