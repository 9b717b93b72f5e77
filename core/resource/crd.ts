import { z } from "zod";
import { CALENDAR_KIND, CALENDAR_PLURAL, GROUP, KIND, PLURAL } from "../names.js";
import { calendarSpecSchema } from "./calendar.js";
import { NOT_AFTER_ITSELF, SPEC_RULES } from "./rules.js";
import { specSchema } from "./spec.js";
import { statusSchema } from "./status.js";

const COLUMNS = [
  { name: "Schedule", type: "string", jsonPath: ".spec.schedule" },
  { name: "Zone", type: "string", jsonPath: ".spec.timeZone" },
  { name: "State", type: "string", jsonPath: ".status.state" },
  { name: "Last verdict", type: "string", jsonPath: ".status.runs[0].verdict" },
  // kubectl shows a date column as an age, which a time in the future does not have.
  { name: "Next run", type: "string", jsonPath: ".status.nextRunTime" },
  { name: "Running", type: "date", jsonPath: ".status.active[?(@.startTime)].startTime" },
  { name: "After", type: "string", jsonPath: ".spec.after", priority: 1 },
  { name: "Observes", type: "string", jsonPath: ".status.observed.schedule", priority: 1 },
  { name: "Pool", type: "string", jsonPath: ".spec.pool.name", priority: 1 },
  { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
];

export function customResourceDefinition(annotations?: Record<string, string>): object {
  const openAPIV3Schema = {
    description: "A recurring job. cronward keeps a CronJob for it, records how each run ends, and tells people.",
    type: "object",
    required: ["spec"],
    "x-kubernetes-validations": [
      { rule: NOT_AFTER_ITSELF.cel, message: NOT_AFTER_ITSELF.message, fieldPath: ".spec.after" },
    ],
    properties: {
      spec: {
        description: "What to run, when, and whom to tell.",
        ...structuralSchema(specSchema),
        "x-kubernetes-validations": SPEC_RULES.map(({ cel, message, requires }) => ({
          rule: cel,
          message,
          ...(requires && { fieldPath: `.${requires}`, reason: "FieldValueRequired" }),
        })),
      },
      status: {
        description: "What the operator has seen and done.",
        ...structuralSchema(statusSchema),
        // Tools such as Flux take a resource with no observedGeneration for ready.
        default: { observedGeneration: -1 },
      },
    },
  };
  return definition({ kind: KIND, plural: PLURAL, singular: "scheduledjob", shortNames: ["sj"] }, annotations, {
    subresources: { status: {} },
    additionalPrinterColumns: COLUMNS,
    schema: { openAPIV3Schema },
  });
}

export function calendarDefinition(annotations?: Record<string, string>): object {
  const openAPIV3Schema = {
    description: "Days on which the ScheduledJobs that name it in spec.except do not run.",
    type: "object",
    required: ["spec"],
    properties: { spec: { description: "The days.", ...structuralSchema(calendarSpecSchema) } },
  };
  const names = { kind: CALENDAR_KIND, plural: CALENDAR_PLURAL, singular: "calendar" };
  return definition(names, annotations, { schema: { openAPIV3Schema } });
}

function definition(
  names: { kind: string; plural: string; singular: string; shortNames?: string[] },
  annotations: Record<string, string> | undefined,
  version: object,
): object {
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${names.plural}.${GROUP}`, annotations },
    spec: {
      group: GROUP,
      scope: "Namespaced",
      names,
      versions: [{ name: "v1", served: true, storage: true, ...version }],
    },
  };
}

/** The subset of OpenAPI that Kubernetes calls structural. */
function structuralSchema(schema: z.ZodType): object {
  return z.toJSONSchema(schema, {
    target: "openapi-3.0",
    io: "input",
    override: ({ zodSchema, jsonSchema }) => {
      const { type } = zodSchema._zod.def;
      if (type === "object") {
        if (jsonSchema.additionalProperties) jsonSchema["x-kubernetes-preserve-unknown-fields"] = true;
        delete jsonSchema.additionalProperties;
      }
      if (type === "unknown")
        Object.assign(jsonSchema, { "x-kubernetes-preserve-unknown-fields": true, nullable: true });
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
}
