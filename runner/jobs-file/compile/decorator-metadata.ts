// `emitDecoratorMetadata` takes a type checker, which esbuild does not have. The project's own TypeScript does it.
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type TypeScript from "typescript";
import { InputError } from "../../../core/errors.js";
import type { Tsconfig } from "./tsconfig.js";

type Compiler = typeof TypeScript;

const DECORATOR = /(?:^|[(,;{}]|\*\/|\bexport)[ \t]*@(?!link\b)[\p{L}_$(]/mu;

/** A program is slow to make, and serves every file that its first one imports. By the path of their tsconfig. */
const programs = new Map<string, TypeScript.Program>();
const syntaxTrees = new Map<string, TypeScript.SourceFile | undefined>();

export function needsDecoratorMetadata(source: string, { options }: Tsconfig): boolean {
  if (!options.emitDecoratorMetadata || !options.experimentalDecorators) return false;
  return /\bclass\b/.test(source) && DECORATOR.test(source);
}

/** Returns JavaScript with an inline source map. Imports and JSX stay as they are. */
export function emitWithDecoratorMetadata(file: string, tsconfig: Tsconfig): string {
  const ts = compilerFor(file, tsconfig);
  const program = programWith(ts, file, tsconfig);
  const tree = program.getSourceFile(file)!;
  const [mistake] = program.getSyntacticDiagnostics(tree);
  if (mistake) {
    const { line } = tree.getLineAndCharacterOfPosition(mistake.start);
    throw new InputError(`${file}:${line + 1}: ${ts.flattenDiagnosticMessageText(mistake.messageText, " ")}`);
  }
  let code: string | undefined;
  program.emit(tree, (_, text) => (code = text));
  if (code === undefined) throw new InputError(`TypeScript gives no code for ${file} under ${tsconfig.path}`);
  // Classes that name each other's types import each other. With `let`, the first to load would throw.
  return code.replace(/^let (?=\S+ = (?:\S+ = )?class\b)/gm, "var ");
}

function compilerFor(file: string, tsconfig: Tsconfig): Compiler {
  let ts: Partial<Compiler> = {};
  try {
    ts = createRequire(file)("typescript") as Partial<Compiler>;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND") throw error;
  }
  if (ts.createProgram && ts.ModuleKind?.Preserve) return ts as Compiler;
  throw new InputError(
    `${file} has decorators, and the emitDecoratorMetadata of ${tsconfig.path} takes TypeScript 5.4 to 6. ` +
      "Run npm install --save-dev typescript@6, or turn the option off.",
  );
}

function programWith(ts: Compiler, file: string, tsconfig: Tsconfig): TypeScript.Program {
  const earlier = programs.get(tsconfig.path);
  const known = earlier?.getSourceFile(file);
  if (earlier && known && !earlier.isSourceFileFromExternalLibrary(known)) return earlier;

  const options = earlier?.getCompilerOptions() ?? optionsFor(ts, tsconfig);
  const host = ts.createCompilerHost(options);
  const getSourceFile: typeof host.getSourceFile = (path, ...rest) => {
    const key = `${tsconfig.path}\0${path}`;
    if (!syntaxTrees.has(key)) syntaxTrees.set(key, host.getSourceFile(path, ...rest));
    return syntaxTrees.get(key);
  };
  const program = ts.createProgram([file], options, { ...host, getSourceFile }, earlier);
  programs.set(tsconfig.path, program);
  return program;
}

/** What bears on the types and on the meaning of the code. The project's settings for its own output do not. */
function optionsFor(ts: Compiler, { path }: Tsconfig): TypeScript.CompilerOptions {
  const json = ts.readJsonConfigFile(path, (file) => ts.sys.readFile(file));
  const { options } = ts.parseJsonSourceFileConfigFileContent(
    json,
    { ...ts.sys, readDirectory: () => [] },
    dirname(path),
  );
  const { ES2022 } = ts.ScriptTarget;
  const kept = ["baseUrl", "paths", "pathsBasePath", "strict", "strictNullChecks", "verbatimModuleSyntax"];
  return {
    ...Object.fromEntries(kept.map((name) => [name, options[name] as TypeScript.CompilerOptionsValue])),
    useDefineForClassFields: options.useDefineForClassFields ?? (options.target ?? ES2022) >= ES2022,
    experimentalDecorators: true,
    emitDecoratorMetadata: true,
    // Keeps the names of constant enums, which esbuild makes objects of in the other files.
    isolatedModules: true,
    target: ES2022,
    lib: ["lib.es2022.d.ts"],
    types: [],
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    jsx: ts.JsxEmit.Preserve,
    inlineSourceMap: true,
  };
}
