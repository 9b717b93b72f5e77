import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { foldersAbove } from "../project-files.js";

/** The nearest tsconfig.json. A file that TSX_TSCONFIG_PATH names stands in for the one of its folder. */
export function tsconfigAbove(file: string): string | undefined {
  const named = process.env.TSX_TSCONFIG_PATH && resolve(process.env.TSX_TSCONFIG_PATH);
  return [...foldersAbove(file)]
    .map((folder) => (named && dirname(named) === folder ? named : join(folder, "tsconfig.json")))
    .find(existsSync);
}
