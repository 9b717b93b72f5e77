import { describe, expect, test } from "vitest";
import { checkZoneData } from "../../../cli/cluster/installation-checks.js";
import { commandFirst } from "../../../cli/command-first.js";
import { candidatesFor } from "../../../cli/completion/candidates.js";
import { createProgram } from "../../../cli/program.js";
import { CLI, run } from "../../support/cli.js";

const allOf = (command) => [
  command,
  ...command.commands.filter((child) => child.name() !== "__complete").flatMap(allOf),
];

test.for(allOf(createProgram("cronward")).map((command) => [command.name(), command]))(
  "the help of %s has an example",
  ([name, command]) => {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(new RegExp(`\nExamples?:\n.*${name}`));
  },
);

test("a closed pipe is no error", async () => {
  const script = `set -o pipefail; node "$0" next everyMinute --count 9000 -o json 2>&1 | head -1`;
  expect(await run(["bash", "-c", script, CLI])).toEqual({ code: 0, stdout: "[\n", stderr: "" });
});

test.for([
  ["-n shop list", "list -n shop"],
  ["-n list -A --as=me -ojson logs work -f", "logs -n list -A --as=me -ojson work -f"],
  ["-nshop toggle disable", "toggle -nshop disable"],
  ["-An shop list", "list -An shop"],
  ["-f logs work", "logs -f work"],
  ["-n shop lsit", "lsit -n shop"],
  ["list -n shop", "list -n shop"],
  ["--version", "--version"],
  ["-n shop", "-n shop"],
])("`%s` means `%s`", ([typed, meant]) => {
  expect(commandFirst(createProgram("cronward"), typed.split(" ")).join(" ")).toBe(meant);
});

test.for([
  [["toggle", "disable", "--all", "-n", ""], "Give a namespace"],
  [["silence", "-l", "team=a", "--for", "1h", "--namespace="], "Give a namespace"],
  [["toggle", "disable", "billing", "-A"], "a name takes -n"],
  [["silence", "billing", "--clear", "-A"], "a name takes -n"],
])("%j could reach other jobs than were meant, and is refused", async ([words, message]) => {
  const command = createProgram("cronward").commands.find((command) => command.name() === words[0]);
  command
    .action(() => {})
    .exitOverride()
    .configureOutput({ writeErr: () => {} });
  await expect(command.parseAsync(words.slice(1), { from: "user" })).rejects.toThrow(message);
});

test.for([
  ["2025c", "2026a", "warning"],
  ["2026a", "2026a", "ok"],
  ["2026b", "2026a", "ok"],
  [undefined, "2026a", "warning"],
])("images with the time zone data %s are, to a command with %s: %s", ([images, own, level]) => {
  expect(checkZoneData(images, own).level).toBe(level);
});

describe("completion", () => {
  test.for([
    [["t"], ["trigger", "toggle", "test-alert"]],
    [["_"], []],
    [["local", "ti"], ["ticker"]],
    [["toggle", "--reason", "enable", "d"], ["disable"]],
    [["-n", "list", "toggle", "d"], ["disable"]],
    [["list", "--all"], ["--all-namespaces"]],
    [
      ["list", "-o", ""],
      ["json", "yaml", "wide"],
    ],
    [
      ["list", "--output", "="],
      ["json", "yaml", "wide"],
    ],
    [["list", "--output", "=", "y"], ["yaml"]],
    [["rerun", "--on"], ["--only"]],
    [["describe", "--at"], ["--at"]],
    [["list", "--output=y"], ["--output=yaml"]],
    [["logs", "--kubeconfig", "missing", ""], []],
  ])("of %j is %j", async ([words, candidates]) => {
    expect(await candidatesFor(createProgram("cronward"), words)).toEqual(candidates);
  });
});
