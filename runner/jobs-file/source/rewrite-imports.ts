// Edits to compiled code. They add and remove no lines, so its source map holds.
import { createRequire } from "node:module";
import type * as Lexer from "es-module-lexer";
import { TEXT_PREFIX } from "./text-imports.js";

/** Moves `with { type: "text" }` of each import statement into its specifier. */
export function markTextImports(code: string): string {
  return rewriteImports(code, (statement, { n: specifier, d, at, s, ss }) =>
    d === -1 && at?.some(([name, value]) => name === "type" && value === "text")
      ? statement.slice(0, s - ss - 1) + JSON.stringify(TEXT_PREFIX + specifier)
      : statement,
  );
}

/** tsx compiles the code once more, and would drop an unused import that the file's own tsconfig has kept. */
export function pinImports(code: string): string {
  return rewriteImports(code, (statement, { n: specifier, d, at }) =>
    d === -1 && !at ? `import ${JSON.stringify(specifier)}; ${statement}` : statement,
  );
}

function rewriteImports(code: string, rewrite: (text: string, found: Lexer.ImportSpecifier) => string): string {
  if (!code.includes("import")) return code;
  const lexer = createRequire(import.meta.url)("es-module-lexer") as typeof Lexer;
  lexer.initSync();
  let rewritten = "";
  let end = 0;
  for (const found of lexer.parse(code)[0]) {
    // An `import.meta` may stand inside an `import()`.
    if (found.ss < end) continue;
    rewritten += code.slice(end, found.ss) + rewrite(code.slice(found.ss, found.se), found);
    end = found.se;
  }
  return rewritten + code.slice(end);
}
