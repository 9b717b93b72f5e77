// kubectl is the judge of what YAML means. It reads these files without asking the API server.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readManifests } from "../../cli/manifests/documents.js";
import { toJson, toYaml } from "../../cli/manifests/serialize.js";
import { succeed } from "../support/api.js";
import { awkwardData, numberLike } from "../support/awkward-data.js";

const HEAD = { apiVersion: "cronward.dev/v1", kind: "ScheduledJob", metadata: { name: "sample" } };
const SAMPLING = { seed: 12, numRuns: 1000 };

async function readByKubectl(input: string) {
  const output = await succeed(["kubectl", "annotate", "--local", "-f-", "-ojson", "unused-"], { input });
  // It prints one object after another.
  return JSON.parse(`[${output.replaceAll("\n}\n{", "},{")}]`).map(({ spec }) => spec);
}

describe.concurrent("kubectl", () => {
  const specs = fc.sample(awkwardData, SAMPLING);

  test.for([
    ["YAML", (object) => toYaml([object])],
    ["JSON", toJson],
  ])("reads back the %s that we print", async ([, write]) => {
    expect(await readByKubectl(`${write({ ...HEAD, spec: specs })}\n`)).toEqual([specs]);
  });

  test("reads back the line ends with which a document ends", async () => {
    const texts = ["a\nb", "a\n", "a\n\n", "a\n \n", "a\n ", "a \n\n\n"];
    expect(await readByKubectl(`${toYaml(texts.map((spec) => ({ ...HEAD, spec })))}\n`)).toEqual(texts);
  });

  test("reads what we read", async () => {
    const isExact = (text: string) => !/[\da-f_]{13}/i.test(text);
    const values = [
      ...new Set(fc.sample(numberLike, SAMPLING).filter((text) => text !== "-" && isExact(text))),
      ...[
        "0b-11",
        "0x1FFFFFFFFFFFFFFFF",
        "99999999999999999999",
        "!!str 1",
        '!!int "0x1F"',
        "!!float 1",
        "!!binary aGk=",
      ],
      ...["!!timestamp 2027-01-31", "!Ref other", "!!set {a, b}", "{y: 1, Off: 2, 0o17: 3, 1.50: 4}", '"\\x41\\_\\e"'],
      ...["&base {a: 1, b: 1}", "{<<: *base, a: 2}", "&late {a: 2, <<: *base}", "{<<: [{a: 3}, *base]}", "{<<: *late}"],
      ...['{"<<": {a: 1}}', "<<", "a\u00A0b", "|\r\n    a\r\n    b", "|\r    a\r    b", ">\n    a\n\n     b\n    c"],
    ];
    const text = `${toYaml([HEAD])}\nspec:\n${values.map((value) => `  - ${value}\n`).join("")}`;
    const [[theirs], [ours]] = [await readByKubectl(text), readManifests(text, "file")];
    const labelled = (read) => values.map((value, index) => `${value} is ${JSON.stringify(sorted(read[index]))}`);
    expect(labelled(ours.object.spec)).toEqual(labelled(theirs));
  });
});

const sorted = (value) => (value && typeof value === "object" ? Object.entries(value).sort() : value);
