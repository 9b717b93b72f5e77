// The manifests and commands in the README, the docs and examples/. walkthroughs.test.ts has the tutorial and the
// recipes, and unit/docs.test.ts the rest.
import { readdirSync, readFileSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { describe, expect } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { CHART, ROOT } from "../harness/paths.js";
import { api, kubectl, paths, succeed } from "../support/api.js";
import { cronward, folderWith, run } from "../support/cli.js";
import { test } from "../support/fixture.js";
import { createObserved } from "../support/plain-cronjobs.js";
import { samplesIn } from "../support/samples.js";
import { condition, NOT_DUE } from "../support/tenant.js";

const examples = readdirSync("examples")
  .filter((file) => file.endsWith(".yaml"))
  .map((file) => ({ title: `examples/${file}`, text: readFileSync(`examples/${file}`, "utf8") }));
const isManifest = ({ text }) => /^kind:/m.test(text);

// Compiled once, since the manual has dozens of our commands.
const PARSER = join(await folderWith({}), "parse-only.cjs");
await build({
  entryPoints: [join(ROOT, "test/support/parse-only.ts")],
  outfile: PARSER,
  bundle: true,
  platform: "node",
  plugins: [
    {
      name: "no-actions",
      setup: (build) =>
        build.onResolve({ filter: /^/ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : undefined)),
    },
  ],
});

/** Each program checks its arguments with its own parser, and changes nothing. A failure counts even in a pipe. */
const REHEARSAL = `
set -eo pipefail
REGISTRY=registry.example.com
cronward() { node "${PARSER}" "$@"; }
kubectl() { if [ "$1" = cronward ]; then cronward "\${@:2}"; else command kubectl "$@" --help >/dev/null; fi; }
helm() {
  command helm "$@" --help
  if [ "$1" = install ]; then command helm template "\${@:2}"; fi
}
npm() { if [ "$1" = run ]; then [ "$2" = -s ] && shift; grep -F "$2"'":' package.json; fi; }
docker() { if [ "$2" = -f ]; then test -f "$3"; fi; }
crontab() { :; }
`;

async function rehearse(script: string) {
  const cwd = await folderWith({});
  for (const name of ["charts", "operator", "runner", "package.json"]) await symlink(join(ROOT, name), join(cwd, name));
  return run(["bash", "-c", `${REHEARSAL}${script.replaceAll(" && ", "\n")}`], { cwd });
}

describe.concurrent("the sample", () => {
  test.for([...samplesIn("yaml").filter(isManifest), ...examples])(
    "$title becomes Ready",
    async ({ text }, { tenant }) => {
      await succeed(["kubectl", "apply", "-n", tenant.namespace, "--dry-run=server", "-f", "-"], { input: text });
      for (const object of parseAllDocuments(text).map((document) => document.toJS())) {
        const { kind, metadata, spec } = object;
        if (kind === "Calendar") await api.create(paths.calendars(tenant.namespace), object);
        else if (spec.observe) await createObserved(tenant, metadata.name, {}, spec);
        else await tenant.post(metadata.name, { ...spec, suspend: true });
      }
      // The operator may hear of a job before it hears of its Calendar.
      for (const { metadata } of await api.list(paths.scheduledJobs(tenant.namespace)))
        await tenant.when(metadata.name, (job) => condition(job)?.status === "True", 120);
    },
  );

  test.for(samplesIn("yaml").filter((sample) => !isManifest(sample)))("$title is chart values", async ({ text }) => {
    const helm = ["helm", "template", CHART, "--set=image.registry=registry.example.com", "--values=-"];
    expect(await succeed(helm, { input: text })).toContain("kind: Deployment");
  });

  // Those with run-job need the sample jobs, and run in the unit tests.
  test.for(samplesIn("sh").filter(({ text }) => !text.includes("run-job")))(
    "$title has valid commands",
    async ({ text }) => {
      expect(await rehearse(text)).toMatchObject({ code: 0 });
    },
  );

  test.for([
    "cronward list --wide | cat",
    "kubectl get sj --wide",
    "npm run nothing && true",
    "helm install x charts/cronward --set a=b",
  ])("`%s` would be caught", async (mistake) => expect((await rehearse(mistake)).code).not.toBe(0));

  test("of a crontab is one", async () => {
    const [{ text: input }] = samplesIn("crontab");
    const { stdout } = await cronward(["import", "--crontab=-", "--image=any"], { input });
    expect(
      await rehearse(`npx() { "$@"; }\n${/npx cronward [^>]*/.exec(JSON.stringify(parse(stdout)))[0]}`),
    ).toMatchObject({ code: 0 });
  });

  test("of `cronward list` and that of `kubectl get sj` have the real columns", async ({ tenant }) => {
    await tenant.create("backup", { schedule: NOT_DUE, command: ["true"] });
    const headings = (table: string) => /^NAME.*/m.exec(table)[0].split(/ {2,}/);
    // unit/cli/chain-views.test.ts has the drawing of a chain.
    const tables = samplesIn("console").filter(({ text }) => !text.startsWith("$ cronward describe"));
    expect(tables.map(({ text }) => headings(text))).toEqual([
      headings((await cronward(["list", "-n", tenant.namespace])).stdout),
      headings(await kubectl("-n", tenant.namespace, "get", "sj")),
    ]);
  });
});
