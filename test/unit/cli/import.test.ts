import { describe, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { cronward } from "../../support/cli.js";
import { cronwardInProcess } from "../../support/in-process.js";

const cronJob = (name: string, more = "") => `apiVersion: batch/v1
kind: CronJob
metadata:
  name: ${name}
spec:
  schedule: "0 3 * * *"
  ${more}
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 5
      completions: 1
      template:
        spec:
          restartPolicy: OnFailure
          containers:
            - name: app
              image: tools
              args:
                - |
                  {{ .Values.inAScript }}
`;
const importing = (input: string, ...flags: string[]) =>
  cronwardInProcess(["import", ...(flags.length ? flags : ["-f", "-"])], { input });
const namesIn = (yaml: string) => parseAllDocuments(yaml).map((document) => document.toJS().metadata.name);

const specsIn = (yaml: string) => parseAllDocuments(yaml).map((document) => document.toJS().spec);

describe("import", () => {
  test("carries history limits over, and gives every job the addresses", async () => {
    const limits = ["", "successfulJobsHistoryLimit: 0\n  failedJobsHistoryLimit: 7", "failedJobsHistoryLimit: 500"];
    const input = limits.map((limit, index) => cronJob(`job-${index}`, limit)).join("---\n");
    const flags = ["--email-on-failure", "a@example.com, b@example.com", "--email-on-failure", "b@example.com"];
    const { stdout, stderr } = await importing(input, "-f", "-", ...flags);
    expect(specsIn(stdout).map(({ keep }) => keep)).toEqual([
      undefined,
      { successes: 0, failures: 7 },
      { failures: 100 },
    ]);
    expect(specsIn(stdout)).toMatchObject(Array(3).fill({ emailOnFailure: ["a@example.com", "b@example.com"] }));
    expect(stderr).toMatch(
      /last 0 successes and 7 failures[^]*job-2: spec.failedJobsHistoryLimit: it is lowered to 100/,
    );
  });

  test("adds --email-on-failure to a crontab's MAILTO", async () => {
    const crontab = "0 3 * * * backup\nMAILTO=cron@example.com\n0 4 * * * report\n";
    const { stdout, stderr } = await importing(crontab, "--crontab=-", "--email-on-failure=a@example.com");
    expect(specsIn(stdout).map(({ emailOnFailure }) => emailOnFailure)).toEqual([
      ["a@example.com"],
      ["cron@example.com", "a@example.com"],
    ]);
    expect(stderr).not.toContain("nobody is told");
  });

  test.for(["oncall", ""])("refuses --email-on-failure '%s' once", async (address) => {
    expect(await cronward(["import", "-f", "-", "--email-on-failure", address], { input: cronJob("a") })).toEqual({
      code: 1,
      stdout: "",
      stderr: `cronward: --email-on-failure: "${address}" is not a mail address such as oncall@example.com.\n`,
    });
  });

  test("names each field that changes, with its line", async () => {
    const { code, stdout, stderr } = await importing(
      cronJob("backup", "concurrencyPolicy: Replace"),
      "-f",
      "-",
      "--adopt",
    );
    expect(code).toBe(0);
    expect(specsIn(stdout)).toMatchObject([{ lock: true, whenLocked: "Replace" }]);
    expect(stderr).toMatch(/stdin:7: backup: spec.concurrencyPolicy: Replace .*operator.*keeps its log/);
    for (const field of [
      "timeZone",
      "startingDeadlineSeconds",
      "backoffLimit",
      "ttlSecondsAfterFinished",
      "restartPolicy",
    ])
      expect(stderr).toContain(`.${field}: `);
    expect(stderr).not.toContain("completions");
  });

  test("says once what holds for several jobs, and real changes last", async () => {
    const documents = ["a", "b", "c"].map((name) => cronJob(name, name === "b" ? "" : "concurrencyPolicy: Forbid"));
    const lines = (await importing(documents.join("---\n"))).stderr.trimEnd().split("\n");
    expect(lines.slice(0, -2)).toEqual(Array(6).fill(expect.stringMatching(/^Note: all 3 jobs: /)));
    expect(lines.slice(-2)).toEqual([expect.stringMatching(/^Warning: 2 jobs: spec.concurrencyP/), "  at stdin:7, 49"]);
  });

  test("without an image, gives jobs for this machine and its zone", async () => {
    const input = "0 3 * * * flock -n /tmp/a.lock ./sync.sh >> sync.log\n";
    const env = { ...process.env, TZ: "Asia/Tokyo" };
    const { code, stdout, stderr } = await cronward(["import", "--crontab=-", "--output=json"], { input, env });
    expect([code, JSON.parse(stdout).spec.timeZone, JSON.parse(stdout).spec.image]).toEqual([
      0,
      "Asia/Tokyo",
      undefined,
    ]);
    expect(stderr).not.toMatch(/Warning|pod|image/);
  });

  test("drops the marks by which Argo CD, Flux and Helm would prune the new object", async () => {
    const labels = {
      "app.kubernetes.io/name": "backup",
      "app.kubernetes.io/instance": "shop",
      "app.kubernetes.io/managed-by": "Helm",
      "helm.sh/chart": "shop-1.0.0",
      "kustomize.toolkit.fluxcd.io/name": "apps",
      "kustomize.toolkit.fluxcd.io/namespace": "flux-system",
      "helm.toolkit.fluxcd.io/name": "shop",
    };
    const annotations = {
      "argocd.argoproj.io/sync-wave": "2",
      "argocd.argoproj.io/tracking-id": "shop:batch/CronJob:shop/backup",
      "kustomize.toolkit.fluxcd.io/reconcile": "disabled",
      "meta.helm.sh/release-name": "shop",
    };
    const marks = `backup\n  labels: ${JSON.stringify(labels)}\n  annotations: ${JSON.stringify(annotations)}`;
    const { stdout, stderr } = await importing(cronJob(marks));
    expect(parseAllDocuments(stdout)[0].toJS().metadata).toEqual({
      name: "backup",
      labels: { "app.kubernetes.io/name": "backup" },
      annotations: { "argocd.argoproj.io/sync-wave": "2" },
    });
    expect(stderr).toMatch(/backup: metadata: .*prune.*app.kubernetes.io\/instance.*meta.helm.sh\/release-name/);
  });

  test("reads a file however it was saved", async () => {
    const messy = `\uFEFF# comment\n---\n---\n${cronJob("a").replace("image: ", "image:\t")}\n---\n`.replaceAll(
      "\n",
      "\r\n",
    );
    expect((await importing(messy)).stdout).toBe((await importing(cronJob("a"))).stdout);
  });

  test("reports what is invalid, and goes on", async () => {
    const documents = [cronJob("a", "timeZone: Mars"), "kind: Secret\n", "a: [\n", cronJob("b"), cronJob("B")];
    const { code, stdout, stderr } = await importing(documents.join("---\n"));
    expect([code, namesIn(stdout)]).toEqual([1, ["b"]]);
    expect(stderr).toMatch(/Error: stdin:7: a: timeZone[^]*"Secret"[^]*not valid YAML[^]*earlier one has this name/);
  });

  const bomb = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`).join(
    "\n",
  );
  test.for([
    [cronJob("{{ .Release.Name }}"), /stdin:4: this is a Helm template/],
    [cronJob('"x-{{ .Release.Name }}"'), /stdin:4: this is a Helm template/],
    [`{{- if .Values.enabled }}\n${cronJob("a")}{{- end }}`, /stdin:1: this is a Helm template/],
    [cronJob("a", "{{- with .Values.zone }}"), /stdin:7: this is a Helm template/],
    [`a0: &a0 [x]\n${bomb}`, /aliases/],
    ["#".repeat(33 * 2 ** 20), /32 MB/],
  ])("refuses file %#", async ([input, message]) => {
    expect(await cronward(["import", "-f", "-"], { input })).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });

  test("gives a crontab's warnings and errors their lines", async () => {
    const { code, stdout, stderr } = await importing(
      "@reboot start\r\n61 * * * * bad\r\n@daily /opt/backup.sh db",
      "--crontab=-",
      "--image=tools",
    );
    expect([code, namesIn(stdout)]).toEqual([1, [expect.stringMatching(/^backup-db-/)]]);
    expect(stderr).toMatch(/Warning: stdin:1: @reboot[^]*Error: stdin:2: schedule: minute 61/);
  });
});

describe("import reads", () => {
  const withArgs = (args: string) =>
    `kind: CronJob\napiVersion: batch/v1\nmetadata: {name: a}\nspec:\n  schedule: "@daily"\n  jobTemplate:\n    spec:\n      template:\n        spec:\n          containers:\n            - name: a\n              image: a\n              args: [${args}]\n`;
  const read = (input: string, flags = ["-f", "-"]) => cronwardInProcess(["import", ...flags, "-o", "json"], { input });

  test("what only resembles a number as text", async () => {
    expect((await read(withArgs("., e10, E1, -., .e5"))).stdout.replace(/\s/g, "")).toContain(
      '[".","e10","E1","-.",".e5"]',
    );
  });

  test("past another kind's own template", async () => {
    const { code, stderr } = await read(`${withArgs("a")}---\nkind: ApplicationSet\nmetadata: {name: "{{cluster}}"}`);
    expect([code, stderr]).toEqual([0, expect.stringContaining("passed over")]);
  });

  test("up to a mistake in the pod, and gives its line and field", async () => {
    expect((await read(withArgs("1.5"))).stderr).toContain(
      "stdin:13: a: spec.jobTemplate.spec.template.spec.containers.0.args.0",
    );
  });

  test.for([
    [
      "        spec:\n",
      '          securityContext:\n            fsGroup: 1\n            runAsUser: "1000"\n',
      /stdin:12: a: .*spec.securityContext.runAsUser: .* Remove the quotes/,
    ],
    [
      "      template:\n",
      "        metadata:\n          labels:\n            a: b\n            app.kubernetes.io/version: 2\n",
      /stdin:12: a: .*labels.app.kubernetes.io\/version: .* Put it in quotes/,
    ],
  ])("up to a value of the wrong type %#", async ([after, added, message]) => {
    const { code, stderr } = await read(withArgs("a").replace(after, after + added));
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  });

  test("no crontab line with seconds", async () => {
    const { stderr } = await read("0 0 3 * * * /bin/backup", ["--crontab=-", "--image=tools"]);
    expect(stderr).toMatch(/stdin:1: .*seconds are not supported/);
  });
});
