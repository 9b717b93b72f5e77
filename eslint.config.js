import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

/** Imports run one way: each source folder, and the others that it may import. */
const mayImport = {
  core: [],
  net: [],
  kube: ["net"],
  client: ["core", "kube"],
  pod: ["core"],
  notify: ["core", "net"],
  runner: ["core", "net"],
  archive: ["core", "notify"],
  operator: ["core", "kube", "client", "pod", "notify", "archive"],
  server: ["core", "net", "kube", "client", "pod", "archive", "dashboard"],
  local: ["core", "notify", "runner"],
  dashboard: ["core", "net", "kube", "client", "notify"],
  cli: ["core", "kube", "client", "notify", "runner", "local", "dashboard"],
};
const sourceFolders = Object.keys(mayImport);

/** Rules only: these do no I/O and have no clock. */
const pureFolders = ["core", "local/rules"];

/** A subfolder may have the name of a source folder, so only an import that climbs to the root counts. */
function oneWayPattern(folder, depth) {
  const forbidden = [...sourceFolders, "scripts", "test"].filter(
    (other) => other !== folder && !mayImport[folder].includes(other),
  );
  return {
    regex: `^(\\.\\./){${depth + 1}}(${forbidden.join("|")})/`,
    message: `${folder}/ may import only: ${mayImport[folder].join(", ") || "itself"}.`,
  };
}

const NO_IO = { regex: "^node:(?!crypto$)", message: "Rules do no I/O." };
const ONLY_CORE = { regex: "^\\.\\./(?!\\.\\./core/)", message: "local/rules/ may import only: core." };

/** @param patternsAt Gives the patterns for the files that are so many folders further down. */
function forbidImports(folder, patternsAt) {
  return [0, 1, 2, 3, 4].map((depth) => ({
    files: [`${folder}/${"*/".repeat(depth)}**/*.{ts,tsx}`],
    rules: { "no-restricted-imports": ["error", { patterns: patternsAt(depth) }] },
  }));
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
  sourceFolders.map((folder) => forbidImports(folder, (depth) => [oneWayPattern(folder, depth)])),
  forbidImports("core", (depth) => [oneWayPattern("core", depth), NO_IO]),
  forbidImports("local/rules", () => [ONLY_CORE, NO_IO]),
  {
    files: pureFolders.map((folder) => `${folder}/**`),
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "NewExpression[callee.name='Date'][arguments.length=0], [object.name='Date'][property.name='now']",
          message: "Rules have no clock: take the time as an argument.",
        },
      ],
    },
  },
);
