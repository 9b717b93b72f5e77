// What the chart makes for the shared dashboard, and what its policy leaves the server.
import { describe, expect } from "vitest";
import { parseAllDocuments } from "yaml";
import { deedFor } from "../../dashboard/deeds.js";
import { readSettings } from "../../server/settings.js";
import { DASHBOARD_URL, HAS_ACTIONS } from "../harness/dashboard.js";
import { CHART } from "../harness/paths.js";
import { actingAs, paths, succeed } from "../support/api.js";
import { test } from "../support/fixture.js";
import { awaitMails } from "../support/mailpit.js";
import { scheduledJob } from "../support/objects.js";
import { busybox, NOT_DUE } from "../support/tenant.js";

const REGISTRY = "image.registry=registry.example.com";
const OIDC = { issuer: "https://id.example.com:8443/a", clientId: "jobs", usernamePrefix: "u:", groupsPrefix: "g:" };
const DASHBOARD = [
  "dashboard.enabled=true,dashboard.url=https://Jobs.example.com:443/,dashboard.oidc.existingSecret=login",
  ...Object.entries(OIDC).map(([name, value]) => `dashboard.oidc.${name}=${value}`),
].join();
const EVERY_OPTION = [
  DASHBOARD,
  "dashboard.actions=true,server.replicas=2,networkPolicy.enabled=true,watchNamespaces={default}",
  "dashboard.ingress.enabled=true,dashboard.ingress.className=nginx,dashboard.ingress.tlsSecret=certificate",
  "dashboard.httpRoute.enabled=true,dashboard.httpRoute.parentRefs[0].name=public",
  "extraEnv[0].name=https_proxy,extraEnv[0].value=http://proxy:3128,extraEnv[1].name=OTHER,extraEnv[1].value=x",
];

function template(values: string[], { helm = "helm", version = "1.30.0" } = {}) {
  const flags = [REGISTRY, ...values].map((value) => `--set=${value}`);
  return succeed([helm, "template", "cronward", CHART, "--namespace=cronward", `--kube-version=${version}`, ...flags]);
}

async function render(...args: Parameters<typeof template>) {
  const documents = (await template(...args)).split(/^---$/m).filter((text) => !/^kind: CustomResource/m.test(text));
  const objects = parseAllDocuments(documents.join("---")).map((document) => document.toJS());
  const find = (kind: string, name = "cronward-server") =>
    objects.find((object) => object?.kind === kind && object.metadata.name === name);
  return { objects: objects.filter(Boolean), find };
}

let everything: ReturnType<typeof render>;
const renderEveryOption = () => (everything ??= render(EVERY_OPTION));
let least: ReturnType<typeof render>;
const renderLeast = () => (least ??= render([DASHBOARD]));

/** One line for each rule: where it holds, and what it allows. */
function rightsOfServer({ objects }) {
  const bindings = objects.filter(({ subjects }) => subjects?.[0].name === "cronward-server");
  return bindings
    .flatMap(({ metadata: { namespace }, roleRef: { kind, name } }) =>
      objects
        .find(
          ({ metadata, ...role }) => role.kind === kind && metadata.name === name && metadata.namespace === namespace,
        )
        .rules.map(({ verbs, resources, resourceNames = [] }) =>
          [`${namespace ?? "*"}:`, verbs, resources, ...resourceNames].join(" "),
        ),
    )
    .sort();
}

describe.concurrent("the chart", () => {
  test.for([
    ["dashboard.url=", /dashboard\.url is required/],
    ["dashboard.url=https://example.com/jobs", /needs a host of its own and no path/],
    ["dashboard.url=http://localhost.example.com", /plain http would expose logins/],
    ["dashboard.url=https://192.0.2.1,dashboard.ingress.enabled=true", /needs a name/],
    ["dashboard.oidc=null", /dashboard\.oidc\.issuer is required/],
    ["dashboard.oidc.existingSecret=", /existingSecret is required/],
    ["dashboard.oidc.issuer=http://id.example.com", /issuer must be an https URL/],
    ["dashboard.oidc.groupsPrefix=", /groupsPrefix is required/],
    ["dashboard.oidc.usernamePrefix=system:oidc:", /begin with system:/],
    ["dashboard.oidc.groupsPrefix=sys", /begin with system:/],
    ["dashboard.httpRoute.enabled=true", /parentRefs is required/],
    ["dashboard.enabled=false,dashboard.ingress.enabled=true", /dashboard\.ingress\.enabled needs the dashboard/],
    ["dashboard.enabled=false,dashboard.actions=true", /dashboard\.actions needs the dashboard/],
    ["dashboard.actions=true", /needs the admission policies of Kubernetes 1\.30/],
  ])("refuses %s on 1.29", async ([mistake, message]) => {
    await expect(template([DASHBOARD, mistake], { version: "1.29.0" })).rejects.toThrow(message);
  });

  test("gives the server settings that it can read, with no archive", async () => {
    const { find } = await renderLeast();
    const { containers, volumes } = find("Deployment").spec.template.spec;
    const env = Object.fromEntries(containers[0].env.map(({ name, value = "cronward" }) => [name, value]));
    const defaults = { usernameClaim: "email", groupsClaim: "groups", scopes: ["openid", "email", "profile"] };
    const { archive, dashboard } = readSettings(env);
    expect(archive).toBeUndefined();
    expect(dashboard).toMatchObject({ actions: false, oidc: { ...OIDC, ...defaults } });
    const [{ secret }] = volumes[0].projected.sources;
    expect(secret.name).toBe("login");
    expect(`${containers[0].volumeMounts[0].mountPath}/${secret.items[0].path}`).toBe(
      `${dashboard.secretFolder}/clientSecret`,
    );
    expect(find("ConfigMap", "cronward").data.CRONWARD_DASHBOARD_URL).toBe("https://jobs.example.com");
    expect(Object.keys(find("Secret", "cronward-sessions"))).not.toContain("data");
  });

  test("adds the dashboard to reused values, which lack its defaults, with Helm 3 too", async () => {
    const absent = ["actions", "ingress", "httpRoute", "oidc.usernameClaim", "oidc.groupsClaim", "oidc.scopes"];
    const reused = ["server=null,clusterName=null,extraEnv=null", ...absent.map((name) => `dashboard.${name}=null`)];
    const { objects } = await render([DASHBOARD, ...reused], { helm: "helm3" });
    expect(objects).toEqual((await renderLeast()).objects);
  });

  test("gives the server the fewest rights, and nothing that is the archive's", async () => {
    const [least, everything] = await Promise.all([renderLeast(), renderEveryOption()]);
    const ofInstallation = [
      "cronward: get calendars",
      "cronward: get configmaps cronward",
      "cronward: get leases cronward",
      "cronward: get,list,watch,patch secrets cronward-sessions",
    ];
    const ofJobs = ["get calendars", "get pods/log", "get,list,watch scheduledjobs", "list jobs", "list pods"];
    const always = ["*: create subjectaccessreviews", ...ofInstallation];
    expect(rightsOfServer(least)).toEqual(
      [...always, ...[...ofJobs, "list namespaces"].map((right) => `*: ${right}`)].sort(),
    );
    expect(rightsOfServer(everything)).toEqual(
      [
        ...always,
        "*: get namespaces default",
        ...[...ofJobs, "patch scheduledjobs"].map((right) => `default: ${right}`),
      ].sort(),
    );
    expect(JSON.stringify(everything.objects)).not.toMatch(/cronward-reader|services\/proxy/);
  });

  test("routes only to the dashboard's port, with no limit on the live stream", async () => {
    const { find } = await renderEveryOption();
    const { port } = find("Service").spec.ports.find(({ name }) => name === "dashboard");
    const backend = { service: { name: "cronward-server", port: { name: "dashboard" } } };
    expect(find("Ingress").spec).toMatchObject({
      ingressClassName: "nginx",
      tls: [{ hosts: ["jobs.example.com"], secretName: "certificate" }],
      rules: [{ host: "jobs.example.com", http: { paths: [{ backend }] } }],
    });
    expect(find("HTTPRoute").spec).toEqual({
      parentRefs: [{ name: "public" }],
      hostnames: ["jobs.example.com"],
      rules: [{ backendRefs: [{ name: "cronward-server", port }], timeouts: { request: "0s" } }],
    });
    const { ingress, egress } = find("NetworkPolicy").spec;
    expect(ingress).toEqual([{ ports: [{ port: "dashboard" }] }]);
    expect(egress).toContainEqual({ ports: [{ port: 8443 }] });
  });

  test("keeps two replicas apart and up, and gives them only the proxy of extraEnv", async () => {
    const { find } = await renderEveryOption();
    const { selector, template } = find("Deployment").spec;
    expect(template.spec.topologySpreadConstraints).toMatchObject([{ labelSelector: selector }]);
    expect(find("PodDisruptionBudget").spec).toMatchObject({ maxUnavailable: 1, selector });
    expect((await renderLeast()).find("PodDisruptionBudget")).toBeUndefined();
    const { env } = template.spec.containers[0];
    expect(env).toContainEqual({ name: "https_proxy", value: "http://proxy:3128" });
    expect(env.map(({ name }) => name)).not.toContain("OTHER");
  });

  test("makes an Ingress that the API server takes", async () => {
    const input = JSON.stringify((await renderEveryOption()).find("Ingress"));
    expect(await succeed(["kubectl", "create", "--dry-run=server", "--filename=-"], { input })).toContain("created");
  });
});

test("the operator's mail links to the dashboard", async ({ tenant }) => {
  const address = tenant.address("owner");
  await tenant.create("work", { schedule: NOT_DUE, ...busybox("true"), emailOnFailure: [address] });
  await tenant.annotate("work", { "cronward.dev/test-alert": "1" });
  const [{ HTML }] = await awaitMails(address);
  expect(HTML).toContain(`<a href="${DASHBOARD_URL}/?job=${tenant.namespace}/work">`);
});

test.skipIf(!HAS_ACTIONS)("the server may write what each action does, and nothing else", async ({ tenant }) => {
  const server = actingAs("system:serviceaccount:cronward:cronward-server");
  const spec = { schedule: NOT_DUE, ...busybox("true") };
  const paused = { "scheduling-disabled": "true", "cronward.dev/scheduling-disabled": "audit" };
  await tenant.create("bare", spec);
  await tenant.create("work", spec, { labels: { team: "a" }, annotations: { note: "ours", ...paused } });
  const patch = (body: object, name = "work") =>
    server.patch(paths.scheduledJobs(tenant.namespace, name), body, { dryRun: "All" });

  const scheduledTime = "2027-06-01T12:05:00Z";
  const status = {
    active: [{ jobName: "work-1", admitted: true }],
    runs: [{ scheduledTime, trigger: "Schedule", verdict: "Failed" }],
  };
  const job = { ...scheduledJob({}, "work"), status };
  for (const action of [
    { action: "run" },
    { action: "rerun", scheduledTime },
    { action: "stop", jobName: "work-1" },
    { action: "silence", seconds: 60, reason: "known" },
    { action: "unsilence" },
    { action: "pause" },
    { action: "pause", seconds: 60, reason: "audit" },
    { action: "resume" },
  ]) {
    const { annotations } = deedFor({ id: "1", ...action }, { job, neighbours: [job], author: "ada", now: Date.now() });
    const written = Object.fromEntries(Object.entries(annotations).filter(([, value]) => value !== null));
    for (const name of ["work", "bare"]) {
      const { metadata } = await patch({ metadata: { annotations } }, name);
      expect(metadata.annotations ?? {}).toMatchObject(written);
    }
  }

  const owner = { apiVersion: "v1", kind: "ConfigMap", name: "gone", uid: "1" };
  for (const [body, refusal] of [
    [{ spec: { command: ["false"] } }, /may not change a job's spec/],
    [{ spec: { podTemplate: { spec: { serviceAccountName: "admin" } } } }, /may not change a job's spec/],
    [{ metadata: { labels: { team: "b" } } }, /labels, owners, finalizers/],
    [{ metadata: { labels: null } }, /labels, owners, finalizers/],
    // Where the API server guards owners itself, as on OpenShift, it answers first.
    [{ metadata: { ownerReferences: [owner] } }, /labels, owners, finalizers|cannot set an ownerRef/],
    [{ metadata: { finalizers: ["example.com/keep"] } }, /labels, owners, finalizers/],
    [{ metadata: { annotations: { note: "theirs" } } }, /only the annotations that/],
    [{ metadata: { annotations: null } }, /only the annotations that/],
    [{ metadata: { annotations: { "cronward.dev/trigger-payload": "{}" } } }, /only the annotations that/],
    [{ metadata: { annotations: { "cronward.dev/backfill": "{}" } } }, /only the annotations that/],
  ]) {
    await expect(patch(body), JSON.stringify(body)).rejects.toThrow(refusal);
  }
});
