import { expect, test, vi } from "vitest";
import { checkDashboard } from "../../../cli/cluster/dashboard-check.js";
import { ApiError } from "../../../kube/api-error.js";

const settings = { metadata: { namespace: "platform" }, data: { CRONWARD_DASHBOARD_URL: "https://jobs.example.com" } };
const sources = [
  { secret: { name: "database", items: [{ key: "url", path: "archive/url" }] } },
  { secret: { name: "login", items: [{ key: "clientSecret", path: "oidc/clientSecret" }] } },
];
const GOOD_SECRET = { data: { clientSecret: btoa("hunter2") } };

async function lines(readyReplicas, secret) {
  const answers = {
    "/apis/apps/v1/namespaces/platform/deployments/cronward-server": {
      spec: { template: { spec: { volumes: [{ projected: { sources } }] } } },
      status: { readyReplicas },
    },
    "/api/v1/namespaces/platform/secrets/login": secret,
  };
  const get = (path) => (answers[path] instanceof Error ? Promise.reject(answers[path]) : answers[path]);
  return (await checkDashboard({ client: { get } }, settings)).map(({ level, message }) => `${level}: ${message}`);
}

test("nothing is asked or said without a dashboard, or without the settings", async () => {
  const client = { get: vi.fn() };
  expect(await checkDashboard({ client }, { ...settings, data: {} })).toEqual([]);
  expect(await checkDashboard({ client }, undefined)).toEqual([]);
  expect(client.get).not.toHaveBeenCalled();
});

test("a dashboard needs a ready replica", async () => {
  expect(await lines(2, GOOD_SECRET)).toEqual([
    "ok: It is served for https://jobs.example.com, 2 ready.",
    "ok: The Secret login has the login's clientSecret.",
  ]);
  expect((await lines(undefined, GOOD_SECRET))[0]).toBe(
    "problem: No replica is ready. See: kubectl -n platform describe deployment cronward-server",
  );
});

test.for([
  ["is missing", new ApiError(404, "not found", true), /^problem: .* kubectl -n platform create secret generic login /],
  ["has another key", { data: { secret: "eA==" } }, /^problem: .* login has no clientSecret/],
  ["is empty", {}, /^problem: .* login has no clientSecret/],
  ["may not be read", new ApiError(403, "forbidden", true), /^warning: .* login is not checked/],
])("a login's Secret that %s is told of", async ([, secret, line]) => {
  expect(await lines(1, secret)).toEqual([expect.stringMatching(/^ok: /), expect.stringMatching(line)]);
});
