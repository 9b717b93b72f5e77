import type * as Esbuild from "esbuild";
import { emitWithDecoratorMetadata, needsDecoratorMetadata } from "./decorator-metadata.js";
import { transform } from "./esbuild.js";
import { tsconfigOf } from "./tsconfig.js";

export const TARGET = "node20.19";

/**
 * Compiles one file under its own tsconfig, where tsx or the bundler would not. Either can take the result further:
 * its imports stay as they are, and it has no class fields, which another tsconfig would give another meaning.
 */
export function compileFile(file: string, source: string, options: Esbuild.TransformOptions = {}): string {
  const tsconfig = tsconfigOf(file);
  const needsTypes = tsconfig && needsDecoratorMetadata(file, source, tsconfig);
  return transform(file, needsTypes ? emitWithDecoratorMetadata(file, tsconfig) : source, {
    tsconfigRaw: JSON.stringify({ compilerOptions: tsconfig?.options }),
    target: TARGET,
    supported: { "class-field": false, "class-static-field": false, "import-attributes": true },
    keepNames: true,
    sourcemap: "inline",
    sourcesContent: false,
    ...options,
  });
}
