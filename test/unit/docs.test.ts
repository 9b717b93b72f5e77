// The manual's links, words and code. cluster/samples.test.ts and walkthroughs.test.ts have its manifests and commands.
import { existsSync, readFileSync } from "node:fs";
import { mkdir, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import manifest from "../../package.json" with { type: "json" };
import { specSchema } from "../../core/resource/spec.js";
import { RUN_ENVIRONMENT } from "../../core/runner-contract.js";
import { isOnPath } from "../harness/commands.js";
import { ROOT } from "../harness/paths.js";
import { installSystemPackages } from "../harness/system-packages.js";
import { cronward, folderWith, run } from "../support/cli.js";
import { PAGES, SAMPLES, samplesIn, tokensOf } from "../support/samples.js";
import {
  INSTALLING,
  patternOf,
  sectionsIn,
  sectionsOf,
  squeezed,
  TUTORIAL,
  WALKTHROUGHS,
} from "../support/walkthrough.js";

const anchorsOf = (page: string) => [
  ...tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  ),
  ...tokensOf(page, "html").flatMap(({ text }) => /^<a id="(.*)">/.exec(text)?.[1] ?? []),
];

test.for(PAGES)("each link in %s leads somewhere", (page) => {
  const links = [...tokensOf(page, "link"), ...tokensOf(page, "image")].filter(({ href }) => !/^\w+:/.test(href));
  const broken = links.filter(({ href }) => {
    const [file, anchor] = href.split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(({ href }) => href)).toEqual([]);
});

test("the README links to the index, and that to every other page", () => {
  const linksOf = (page: string) => tokensOf(page, "link").map(({ href }) => join(dirname(page), href));
  expect(linksOf("README.md")).toContain("docs/README.md");
  expect(linksOf("docs/README.md")).toEqual(
    expect.arrayContaining(PAGES.filter((page) => !page.endsWith("README.md"))),
  );
});

describe("the words of the mechanism", () => {
  const MECHANISM =
    /\b((un)?gated?|(un)?pin(s|ned|ning)?|eras?|ledgers?|watermarks?|waves?|ow(e[sd]?|ing)|streaks?)\b/gi;
  const EXPLAINING = ["design", "architecture", "simulation", "performance", "developing", "fields"].map(
    (name) => `docs/${name}.md`,
  );

  /** Code is left out, since a field or a reason has the name that it has. */
  const proseOf = (page: string) => tokensOf(page, "text").flatMap(({ text, tokens }) => (tokens ? [] : [text]));

  test.for(PAGES.filter((page) => !EXPLAINING.includes(page)))("are not in %s", (page) => {
    expect(proseOf(page).filter((text) => text.match(MECHANISM))).toEqual([]);
  });

  // Of fields.md, the status shows the mechanism, and the spec is for users.
  test("are not in the descriptions of the spec", () => {
    expect(JSON.stringify(z.toJSONSchema(specSchema, { io: "input" })).match(MECHANISM)).toBeNull();
  });

  test("are found where they are explained", () => {
    expect(proseOf("docs/design.md").join(" ").match(MECHANISM)).toEqual(
      expect.arrayContaining(["gated", "pinned", "era", "ledger", "watermark", "owed"]),
    );
  });
});

describe("a walkthrough", () => {
  test.for(WALKTHROUGHS)("%s has nothing but steps that a test takes", (page) => {
    expect(sectionsOf(page)).not.toEqual([]);
  });

  test("has the section that the test of installing looks for", () => {
    expect(sectionsOf(TUTORIAL).map(({ title }) => title)).toContain(INSTALLING);
  });

  test.for([
    "Run `cronward list`.",
    "```bash\nls\n```",
    "    ls",
    "```yaml\nkind: Calendar\n```",
    "```console\nls\n```",
  ])("is refused if it has %j", (markdown) =>
    expect(() => sectionsIn(`# Title\n\n${markdown}`)).toThrow(/no test carries/i),
  );

  test.for([
    ["a   Failed (ExitCode)", "a Failed (ExitCode)", true],
    ["a Failed", "a Succeeded", false],
    ["a Failed", "a Failed\nb Failed", false],
    ["…\nb … 3.\n…", "a\nb exited with 3.", true],
    ["…\nb … 3.\n…", "a\nb exited with 4.", false],
    ["a-m0123456ab 2027-06-01T03:00:00+02:00 2h 4m", "a-rba6543210 2031-01-09T14:00:00Z under 1s", true],
    ["2027-12-23", "2027-12-24", false],
  ] as const)("that shows %j, given %j, matches: %s", ([shown, output, matches]) => {
    expect(patternOf(shown).test(squeezed(output))).toBe(matches);
  });
});

test("every sample is of a kind that a test checks, or one of the two diagrams", () => {
  const checked = ["yaml", "sh", "ts", "crontab", "console", "dockerfile", "ini", "sql"];
  expect(SAMPLES.filter(({ lang }) => !checked.includes(lang))).toMatchObject(Array(2).fill({ lang: "mermaid" }));
  expect(samplesIn("ts")).toHaveLength(2);
});

test("the sample systemd unit passes systemd-analyze verify, and a typo in it would not", async () => {
  if (!isOnPath("systemd-analyze")) await installSystemPackages(["systemd"]);
  const verify = async (unit: string) =>
    run(["systemd-analyze", "verify", join(await folderWith({ "cronward.service": unit }), "cronward.service")]);
  const [{ text }] = samplesIn("ini");
  // An unknown key only gives a warning.
  expect(await verify(text)).toMatchObject({ code: 0, stderr: expect.not.stringContaining("cronward") });
  expect((await verify(text.replace("KillMode", "Killmode"))).stderr).toContain("cronward.service");
});

describe("the sample jobs", () => {
  let cwd: string;
  const tool = (name: string, ...args: string[]) => run([join(ROOT, "node_modules/.bin", name), ...args], { cwd });

  beforeAll(async () => {
    const [jobs, itsTest] = samplesIn("ts").map(({ text }) => text);
    cwd = await folderWith({
      "package.json": `{ "name": "shop", "type": "module" }`,
      "jobs.ts": jobs,
      "jobs.test.ts": itsTest,
      "reports.ts": "export class ReportService { async send(signal: AbortSignal) { signal.throwIfAborted(); } }",
      "src/jobs.ts": `export { default } from "../jobs.js";`,
    });
    await mkdir(join(cwd, "node_modules"));
    await symlink(ROOT, join(cwd, "node_modules/cronward"));
    await symlink(join(ROOT, "node_modules/vitest"), join(cwd, "node_modules/vitest"));
  });

  test("have no type error, and pass the sample test", async () => {
    expect(
      await tool("tsc", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "jobs.test.ts"),
    ).toMatchObject({ code: 0, stdout: "" });
    expect(await tool("vitest", "run")).toMatchObject({ code: 0 });
  });

  test.for(samplesIn("sh").filter(({ text }) => text.includes("run-job")))("run with $title", async ({ text }) => {
    const npx = `npx() { node "${join(ROOT, manifest.bin["run-job"])}" "\${@:2}"; }`;
    expect(await run(["bash", "-ec", `${npx}\n${text}`], { cwd })).toMatchObject({ code: 0 });
  });

  test("build into the file that the sample Dockerfile names, on the runner's image", async () => {
    const [{ text }] = samplesIn("dockerfile");
    expect(await cronward(["build", "--for-image"], { cwd })).toMatchObject({ code: 0 });
    const workdir = /^WORKDIR (.*)/m.exec(readFileSync("runner/Dockerfile", "utf8"))[1];
    expect(text).toContain(`/cronward-runner:${manifest.version}\n`);
    expect(existsSync(join(cwd, new RegExp(`ENV ${RUN_ENVIRONMENT.jobsFile}=${workdir}/(.*)`).exec(text)[1]))).toBe(
      true,
    );
  });
});
