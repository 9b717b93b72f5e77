// A project's own files are those outside node_modules. A package of its workspace is a link to such files.
import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError, messageOf } from "../../core/errors.js";

export const SCRIPT = /\.(?:[cm]?[jt]s|[jt]sx)$/;
/** What Node cannot run as it is. */
export const TYPESCRIPT_OR_JSX = /\.(?:[cm]?ts|[jt]sx)$/;
/** In the order in which tsx tries them. */
export const IMPLIED_EXTENSIONS = [".ts", ".tsx", ".jsx", ".js", ".json"];

export interface PackageJson {
  name?: unknown;
  type?: unknown;
}

/** The installed package that the file is part of. The project's own files have none. */
export function dependencyOf(file: string): string | undefined {
  return /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1];
}

export function isOwnCode(file: string): boolean {
  return !dependencyOf(file) && (SCRIPT.test(file) || file.endsWith(".json"));
}

/** Without a byte-order mark. Node and esbuild would both put U+FFFD for what is not UTF-8, and say nothing. */
export function readText(file: string): string {
  const bytes = readFileSync(file);
  if (!isUtf8(bytes)) throw new InputError(`${file} is not UTF-8. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes);
}

export function* foldersAbove(file: string): Generator<string> {
  for (let path = file; dirname(path) !== path; path = dirname(path)) yield dirname(path);
}

/** The nearest file of this name in the folders above `file`. */
export function nearestFile(name: string, file: string): string | undefined {
  return [...foldersAbove(file)].map((folder) => join(folder, name)).find(existsSync);
}

export function packageJsonAbove(file: string): PackageJson | undefined {
  const path = nearestFile("package.json", file);
  return path ? readPackageJson(path) : undefined;
}

export function readPackageJson(path: string): PackageJson {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path))) as PackageJson;
  } catch (error) {
    throw new InputError(`Cannot read ${path}: ${messageOf(error)}`);
  }
}

/** From source, tsx turns each `import` of such a file into a `require`. */
export function isCommonJs(file: string): boolean {
  return !/\.m[jt]s$/.test(file) && (/\.c[jt]s$/.test(file) || packageJsonAbove(file)?.type !== "module");
}

/** The file that TypeScript means by an import's path: `a.js` is `a.ts` if there is one. */
export function fileImportedAs(path: string): string | undefined {
  return [
    path.replace(/\.([cm]?)js$/, ".$1ts"),
    path.replace(/\.jsx?$/, ".tsx"),
    path,
    ...IMPLIED_EXTENSIONS.map((extension) => path + extension),
    ...IMPLIED_EXTENSIONS.map((extension) => join(path, `index${extension}`)),
  ].find((file) => existsSync(file) && statSync(file).isFile());
}
