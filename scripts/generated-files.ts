import { stringify } from "yaml";
import { customResourceDefinition } from "../core/resource/crd.js";

const HEADER = "# Generated from core/resource by `npm run generate`. Do not edit.\n";

function yamlFile(document: object): string {
  return HEADER + stringify(document, { lineWidth: 120, aliasDuplicateObjects: false, version: "1.1" });
}

/** Each generated file's path in the repository, and its content. */
export function generatedFiles(): Record<string, string> {
  return {
    "crds/scheduledjobs.cronward.dev.yaml": yamlFile(customResourceDefinition()),
    // Helm never upgrades a chart's crds/ folder, and deleting the CRD would delete every ScheduledJob.
    "charts/cronward/templates/crd.yaml": yamlFile(customResourceDefinition({ "helm.sh/resource-policy": "keep" })),
  };
}
