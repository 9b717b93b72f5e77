import { z } from "zod";
import { GROUP, KIND, PLURAL } from "../names.js";
import { SPEC_RULES } from "./rules.js";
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
  { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" },
];

export function customResourceDefinition(annotations?: Record<string, string>): object {
  const openAPIV3Schema = {
    description: "A recurring job. cronward keeps a CronJob for it, records how each run ends, and tells people.",
    type: "object",
    required: ["spec"],
    properties: {
      spec: {
        description: "What to run, when, and whom to tell.",
        ...structuralSchema(specSchema),
        "x-kubernetes-validations": SPEC_RULES.map(({ cel, message }) => ({ rule: cel, message })),
      },
      status: {
        description: "What the operator has seen and done.",
        ...structuralSchema(statusSchema),
        // Tools such as Flux take a resource with no observedGeneration for ready.
        default: { observedGeneration: -1 },
      },
    },
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${PLURAL}.${GROUP}`, annotations },
    spec: {
      group: GROUP,
      scope: "Namespaced",
      names: { kind: KIND, plural: PLURAL, singular: "scheduledjob", shortNames: ["sj"] },
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: COLUMNS,
          schema: { openAPIV3Schema },
        },
      ],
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
