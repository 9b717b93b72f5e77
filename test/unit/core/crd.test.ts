import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { customResourceDefinition } from "../../../core/resource/crd.js";
import { generatedFiles } from "../../../scripts/generate/files.js";

test.for(Object.entries(generatedFiles()))("%s is current: else run `npm run generate`", ([path, content]) => {
  expect(readFileSync(path, "utf8")).toBe(content);
});

function* fields(schema, path) {
  for (const [name, field] of Object.entries(schema.properties ?? schema.items?.properties ?? {})) {
    yield { path: `${path}.${name}`, description: field.description };
    yield* fields(field, `${path}.${name}`);
  }
}

test("every field has a description for kubectl explain", () => {
  const all = [...fields(customResourceDefinition().spec.versions[0].schema.openAPIV3Schema, "")];
  expect(all.map(({ path }) => path)).toContain(".status.runs.verdict");
  expect(all.filter(({ description }) => !description)).toEqual([]);
});
