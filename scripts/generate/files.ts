import { stringify } from "yaml";
import { z } from "zod";
import { API_VERSION, CALENDAR_KIND, KIND } from "../../core/names.js";
import { calendarSpecSchema } from "../../core/resource/calendar.js";
import { calendarDefinition, customResourceDefinition } from "../../core/resource/crd.js";
import { specSchema } from "../../core/resource/spec.js";
import { statusSchema } from "../../core/resource/status.js";
import { chartValuesSchema } from "./chart-values.js";
import { podFields } from "./pod-fields.js";
import { commentedDefaults, fieldTable } from "./reference.js";

const [RESOURCE, VALUES] = ["core/resource", "scripts/generate/chart-values.ts"];

const manifestSchema = z.strictObject({
  apiVersion: z.literal(API_VERSION),
  kind: z.literal(KIND),
  metadata: z.looseObject({ name: z.string().optional(), namespace: z.string().optional() }),
  spec: specSchema,
  status: statusSchema.optional(),
});

const calendarManifestSchema = manifestSchema
  .omit({ status: true })
  .extend({ kind: z.literal(CALENDAR_KIND), spec: calendarSpecSchema });

/** Helm never upgrades a chart's crds/ folder, and deleting a CRD would delete every object of its kind. */
const KEPT = { "helm.sh/resource-policy": "keep" };

const notice = (source: string): string => `Generated from ${source} by \`npm run generate\`. Do not edit.`;

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.JSONSchema {
  return z.toJSONSchema(schema, { target: "draft-7", io: "input" });
}

function crdFile(definition: object): string {
  const options = { lineWidth: 120, aliasDuplicateObjects: false, version: "1.1" } as const;
  return `# ${notice(RESOURCE)}\n${stringify(definition, options)}`;
}

function jsonFile(source: string, schema: object): string {
  return `${JSON.stringify({ $comment: notice(source), ...schema }, null, 2)}\n`;
}

function page(source: string, ...blocks: string[]): string {
  return `<!-- ${notice(source)} -->\n\n${blocks.map((block) => block.trimEnd()).join("\n\n")}\n`;
}

/** Each generated file's path in the repository, and its content. */
export function generatedFiles(): Record<string, string> {
  const values = jsonSchema(chartValuesSchema);
  return {
    "crds/scheduledjobs.cronward.dev.yaml": crdFile(customResourceDefinition()),
    "crds/scheduledjob.schema.json": jsonFile(RESOURCE, jsonSchema(manifestSchema)),
    "crds/calendars.cronward.dev.yaml": crdFile(calendarDefinition()),
    "crds/calendar.schema.json": jsonFile(RESOURCE, jsonSchema(calendarManifestSchema)),
    "charts/cronward/templates/crd.yaml": crdFile(customResourceDefinition(KEPT)),
    "charts/cronward/templates/calendar-crd.yaml": crdFile(calendarDefinition(KEPT)),
    "charts/cronward/values.yaml": `# ${notice(VALUES)}\n\n${commentedDefaults(values)}`,
    "charts/cronward/values.schema.json": jsonFile(VALUES, values),
    "core/resource/pod-fields.json": jsonFile("@kubernetes/client-node", podFields()),
    "docs/values.md": page(
      VALUES,
      "# The chart's values",
      "The chart refuses a value that is not listed here.",
      fieldTable(values),
    ),
    "docs/fields.md": page(
      RESOURCE,
      "# The fields of a ScheduledJob",
      "`kubectl explain sj.spec` shows the same. [The ScheduledJob](scheduled-job.md) says how they work together.",
      "## spec",
      "Only `schedule`, or `after` in its place, is required beside something to run.",
      fieldTable(jsonSchema(specSchema)),
      "## status",
      "`ledger`, `outbox` and `archive` are the operator's bookkeeping, and are left out here. `kubectl explain` has them.",
      fieldTable(jsonSchema(statusSchema.omit({ ledger: true, outbox: true, archive: true }))),
      "## The spec of a Calendar",
      fieldTable(jsonSchema(calendarSpecSchema)),
    ),
  };
}
