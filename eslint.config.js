import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

/** Imports run one way: each source folder, and the others that it may import. */
const mayImport = {
  core: [],
  kube: [],
  notify: ["core"],
  runner: ["core"],
  operator: ["core", "kube", "notify"],
  cli: ["core", "kube", "notify", "runner"],
};
const sourceFolders = Object.keys(mayImport);

function importRules(folder) {
  const forbidden = [...sourceFolders, "scripts", "test"].filter(
    (other) => other !== folder && !mayImport[folder].includes(other),
  );
  const patterns = [
    {
      regex: `^(\\.\\./)+(${forbidden.join("|")})/`,
      message: `${folder}/ may import only: ${mayImport[folder].join(", ") || "itself"}.`,
    },
  ];
  if (folder === "core") patterns.push({ regex: "^node:(?!crypto$)", message: "core/ does no I/O." });
  return { files: [`${folder}/**`], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default defineConfig(
  { ignores: ["**/dist/", "**/var/"] },
  js.configs.recommended,
  typescript.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: [...sourceFolders, "scripts"].map((folder) => `${folder}/**/*.{ts,tsx}`),
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  sourceFolders.map(importRules),
  {
    files: ["core/**"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "NewExpression[callee.name='Date'][arguments.length=0], [object.name='Date'][property.name='now']",
          message: "core/ has no clock: take the time as an argument.",
        },
      ],
    },
  },
);
