// Runs what import prints without an image, as local mode does.
import { existsSync, realpathSync } from "node:fs";
import { expect, test } from "vitest";
import { CrontabImport } from "../../../core/migration/crontab/jobs.js";
import { folderWith, run } from "../../support/cli.js";

const home = realpathSync(await folderWith({}));
const expanded = (word: string) => word.replace(/\$\$|\$\(SHELL\)/g, (match) => (match === "$$" ? "$" : "expanded"));

function ran(text: string, { system = false, ...options } = {}) {
  const crontab = new CrontabImport({ system });
  const [{ spec }] = text.split("\n").flatMap((line) => crontab.read(line, () => {}) ?? []);
  const env = Object.fromEntries(spec.env.map(({ name, value }) => [name, expanded(value)]));
  const scheduler = { HOME: home, SHELL: "/usr/sbin/nologin", PATH: "/nowhere" };
  return run(spec.command.map(expanded), { cwd: "/", env: { ...scheduler, ...env }, ...options });
}

test.concurrent.for([
  ["@daily pwd; echo $SHELL; dirname $(command -v env)", `${home}\n/bin/sh\n/usr/bin\n`],
  ["HOME=/usr\n@daily pwd", "/usr\n"],
  [
    "A=$$ $(SHELL)\nMAILTO=a@example.com\n@daily echo \"$A\" '$(SHELL)' $MAILTO",
    "$$ $(SHELL) $(SHELL) a@example.com\n",
  ],
  ["@daily pwd; cat%one%two", `${home}\none\ntwo\n`],
  ["SHELL=/bin/echo\n@daily no sh # at all", "-c no sh # at all\n"],
])("%s has cron's meaning", async ([text, stdout]) => expect(await ran(text)).toEqual({ code: 0, stdout, stderr: "" }));

test("a run waits for what it starts with &, and keeps its exit code", async () => {
  const { code } = await ran("@daily { sleep 0.2; touch late; } >/dev/null 2>&1 & exit 3");
  expect([code, existsSync(`${home}/late`)]).toEqual([3, true]);
});

test("a run waits for a command with &>, whichever shell sh is", async () => {
  await ran("@daily { sleep 0.2; touch redirected; } >/dev/null 2>&1 &> /dev/null");
  expect(existsSync(`${home}/redirected`)).toBe(true);
});

test("nothing runs in another folder if the home is missing", async () => {
  expect(await ran("HOME=/nowhere\n@daily true; pwd")).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("/nowhere"),
  });
});

test.skipIf(process.getuid() !== 0 || !existsSync("/sbin/runuser"))(
  "a line runs as its user, or not at all",
  async () => {
    const as = async (text: string) => (await ran(text, { system: true })).stdout;
    expect(await as("@daily nobody id -un; echo $LOGNAME $SHELL; pwd")).toBe("nobody\nnobody /bin/sh\n/\n");
    expect(await as("HOME=/usr\n@daily nobody pwd; cat%input")).toBe("/usr\ninput\n");
    expect(await ran("@daily root id", { system: true, uid: 65534 })).toMatchObject({ code: 1, stdout: "" });
  },
);
