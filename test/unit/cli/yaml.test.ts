// test/cluster/yaml.test.ts holds the reader and the writer against kubectl itself.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readManifests } from "../../../cli/manifests/documents.js";
import { toJson, toYaml } from "../../../cli/manifests/serialize.js";
import { awkwardData } from "../../support/awkward-data.js";

const JOB = `apiVersion: cronward.dev/v1
kind: ScheduledJob
metadata:
  name: backup
spec:
  schedule: "0 3 * * *"
  image: tools
  args:
    - now
  script: |
    date
`;
const read = (text: string) => [...readManifests(text, "file")].map(({ object }) => object);

describe("what we print", () => {
  test("reads back the same, and holds nothing that a terminal obeys", () => {
    fc.assert(
      fc.property(awkwardData, (spec) => {
        for (const text of [toYaml([{ spec }]), toJson({ spec })]) {
          expect(read(`${text}\n`)).toEqual([{ spec }]);
          expect(text).not.toMatch(/[^\P{Cc}\t\n]|\p{Bidi_Control}/u);
        }
      }),
      { seed: 12, numRuns: 500 },
    );
  });

  test("has quotes around what could be a number, and a script as a block", () => {
    expect(toYaml([{ "0X1F": "0o755", on: "-v", script: "cd /\n\tls\n", half: "\ud83d" }])).toBe(
      '"0X1F": "0o755"\n"on": -v\nscript: |\n  cd /\n  \tls\nhalf: "\uFFFD"',
    );
  });
});

describe("what we read", () => {
  test("has kubectl's numbers", () => {
    const [{ spec }] = read("spec: [0o755, 0755, 0X1F, -0B11, 1_000, 089, 1e3, .5, 0x, 1e999, 12:30, 2027-01-31]");
    expect(spec).toEqual([493, 493, 31, -3, 1000, 89, 1000, 0.5, "0x", "1e999", "12:30", "2027-01-31"]);
  });

  test.for([
    ["CR line ends", (text) => text.replaceAll("\n", "\r")],
    ["CRLF line ends", (text) => text.replaceAll("\n", "\r\n")],
    ["a byte-order mark in each part", (text) => text.replaceAll("apiVersion", "\uFEFFapiVersion")],
    ["tabs after the keys", (text) => text.replaceAll(": ", ":\t")],
    ["anything in a comment", (text) => text.replaceAll("tools", "tools # “a”\u00A0–\u200B")],
  ])("is the same with %s", ([, save]) => {
    expect(read(save(`${JOB}---\n${JOB}`))).toEqual([...read(JOB), ...read(JOB)]);
  });

  test.for([
    ["ScheduledJob", "scheduledjob", /^file:2: kind: .*Write "kind: ScheduledJob"/],
    ["ScheduledJob", "CronJobs", /^file:2: kind: .*Write "kind: CronJob"/],
    ["ScheduledJob", "Schedule", /^file:2: kind: .*Write "kind: ScheduledJob"/],
    ["kind: ScheduledJob\n", "", /^file:1: kind: it is missing/],
    ["kind:", "Kind:", /^file:2: Kind: .*"kind"/],
    ["apiVersion:", "api_version:", /^file:1: api_version: .*"apiVersion"/],
    ["spec:", "Spec:", /Spec: .*"spec"/],
    ["kind: ", "kind:\u00A0", /^file:2: there is a no-break space \(U\+00A0\) in: kind:<U\+00A0>ScheduledJob/],
    ["name: ", "name:\u00A0", /^file:4: .*no-break space/],
    ["schedule: ", "schedule:\u00A0", /^file:6: .*no-break space/],
    ["image: ", "image:\u00A0", /^file:7: .*no-break space/],
    ["image: ", "image\u00A0: ", /^file:7: .*no-break space/],
    ["spec:", "spec:\u00A0", /^file:5: .*no-break space/],
    ["  image", "\u00A0\u00A0image", /^file:7: .*no-break space/],
    ["    date", "\u00A0 \u00A0 date", /^file:11: .*no-break space/],
    ['*"', '*"\u00A0', /^file:6: .*no-break space/],
    ["|", "|\u202F", /^file:10: .*no-break space/],
    ["- now", "-\u00A0now", /^file:9: .*no-break space/],
    ["tools", "tools\u200B", /^file:7: .*invisible character \(U\+200B\)/],
    ["ScheduledJob", "Scheduled\u00ADJob", /^file:2: kind: .*Write "kind: ScheduledJob"/],
    ["  name", "\u3000name", /^file:4: .*unusual space/],
    ["image", "im\u0430ge", /^file:7: .*Cyrillic/],
    ["name: ", "name\uFF1A", /^file:4: .*colon/],
    ["- now", "– now", /^file:9: .*typographic dash/],
    ['"0 3 * * *"', "“0 3 * * *”", /^file:6: .*typographic quote/],
    ["date", "da\u2028te", /^file:11: .*Unicode line end/],
    ["date", "\x1b[1mdate", /^file:11: .*control character \(U\+001B\)/],
    [/./gs, "$&\0", /^file:1: .*UTF-16/],
    ["  image", "\timage", /^file:7: .*Indent with spaces/],
    ["    date", "\tdate", /^file:11: .*Indent with spaces/],
    ["  args:", "  image: other\n  args:", /^file:8: .*the key "image" comes twice. Remove one/],
    [/$/, JOB, /^file:12: .*"---" between two objects/],
    ["now", "9007199254740993", /^file:9: the number 9007199254740993 .* quotes/],
    ["now", "[a]: b", /^file:9: .*cannot be a key/],
    [/.+/s, "```yaml\n$&```", /^file:1: .*Markdown fence/],
    ["now", ".inf", /^file:9: the number .inf /],
  ])("with %j as %j names the cause", ([right, wrong, message]) => {
    const complaints = [];
    const manifests = [...readManifests(JOB.replace(right, wrong), "file", (error) => complaints.push(error.message))];
    expect([manifests, complaints]).toEqual([[], [expect.stringMatching(message)]]);
  });

  test.for(["— Ops team", "Hinweis：abc", "“Hello”", "fin\u00A0"])("takes %j where any text is valid", (text) => {
    const written = "{ env: [{ value: X }], args: [X], command: [X], script: X, payload: { X: [{ a: X }] } }";
    expect(read(`kind: CronJob\nspec: ${written.replaceAll("X", text)}`)[0].spec).toEqual({
      env: [{ value: text }],
      args: [text],
      command: [text],
      script: text,
      payload: { [text]: [{ a: text }] },
    });
  });

  test.for([
    ["spec: { env: [{ name: “A” }] }", /typographic quote/],
    ["spec:\n  payload:\n    \u00A0a: 1", /no-break space/],
    ["{ apiVersion: batch/v1, kind: cronjob }", /"kind: CronJob"/],
    ["{ apiVersion: v1, kind: list, items: [] }", /"kind: List"/],
    ["{ apiVersion: v1, kind: List, Items: [] }", /"items"/],
    ["{ apiVersion: v1, kind: List, items: [{ kind: cj }] }", /"kind: CronJob"/],
  ])("refuses %s", ([text, message]) => expect(() => read(text)).toThrow(message));

  test.for([
    "{ apiVersion: stable.example.com/v1, kind: CronTab }",
    "{ apiVersion: batch/v1, kind: Job }",
    "{ kind: CustomResourceDefinition, maximum: 9223372036854775807, a\u00A0b: “c” }",
    'kind: CronJob\nmetadata: { annotations: { note: “Fin”\u00A0 } }\nspec: [10\u00A0km, Größe – 1, 备注：好, "\u00A0", { имя: 1 }]',
    '{ "kind": "CronJob", "spec": "\u2028\x85" }',
  ])("takes %j as it is", (text) => expect(read(text)).toHaveLength(1));
});
