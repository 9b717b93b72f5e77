import { resolveAlias, tsconfigOf } from "../compile/tsconfig.js";
import { TSX_TSCONFIG } from "./prepare.js";

/** Resolves by the `paths` of a tsconfig that tsx does not know, such as that of another package of the workspace. */
export function resolveForeignAlias(specifier: string, importer: string): string | undefined {
  return tsconfigOf(importer)?.path === TSX_TSCONFIG ? undefined : resolveAlias(specifier, importer);
}
