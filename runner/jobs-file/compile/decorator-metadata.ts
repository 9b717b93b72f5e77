// `emitDecoratorMetadata` takes a type checker, which esbuild does not have. The project's own TypeScript does it.
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type TypeScript from "typescript";
import { InputError } from "../../../core/errors.js";
import { transform } from "./esbuild.js";
import { hoistClasses, importMetadataLeniently } from "./lenient-metadata.js";
import type { Tsconfig } from "./tsconfig.js";

type Compiler = typeof TypeScript;

/** A quick first look, which also matches in strings and comments. */
const DECORATOR = /(?:^|[(,;{}]|\*\/|\bexport)[ \t]*@(?!link\b)[\p{L}_$(]/mu;

/** A program is slow to make, and serves every file that its first one imports. By the path of their tsconfig. */
const programs = new Map<string, TypeScript.Program>();
const syntaxTrees = new Map<string, TypeScript.SourceFile | undefined>();

export function needsDecoratorMetadata(file: string, source: string, { options }: Tsconfig): boolean {
  if (!options.emitDecoratorMetadata || !options.experimentalDecorators) return false;
  return /\bclass\b/.test(source) && DECORATOR.test(source) && hasDecorators(file, source);
}

function hasDecorators(file: string, source: string): boolean {
  const tsconfigRaw = { compilerOptions: { experimentalDecorators: true } };
  try {
    return /^var __decorateClass\d* = /m.test(transform(file, source, { tsconfigRaw }));
  } catch (error) {
    // A mistake in the source, which tsx or the bundler is about to report.
    if (error instanceof Error && "errors" in error) return false;
    throw error;
  }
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
  const after = [hoistClasses(ts), importMetadataLeniently(ts)];
  program.emit(tree, (_, text) => (code = text), undefined, false, { after });
  if (code === undefined) throw new InputError(`TypeScript gives no code for ${file} under ${tsconfig.path}`);
  return code;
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

  const { options, declarations } = earlier
    ? { options: earlier.getCompilerOptions(), declarations: earlier.getRootFileNames().slice(1) }
    : settingsOf(ts, tsconfig);
  const host = ts.createCompilerHost(options);
  const getSourceFile: typeof host.getSourceFile = (path, ...rest) => {
    const key = `${tsconfig.path}\0${path}`;
    if (!syntaxTrees.has(key)) syntaxTrees.set(key, host.getSourceFile(path, ...rest));
    return syntaxTrees.get(key);
  };
  const program = ts.createProgram([file, ...declarations], options, { ...host, getSourceFile }, earlier);
  programs.set(tsconfig.path, program);
  return program;
}

/** The project's declaration files count though nothing imports them. */
function settingsOf(ts: Compiler, { path }: Tsconfig): { options: TypeScript.CompilerOptions; declarations: string[] } {
  const json = ts.readJsonConfigFile(path, (file) => ts.sys.readFile(file));
  const { options, fileNames } = ts.parseJsonSourceFileConfigFileContent(json, ts.sys, dirname(path), undefined, path);
  return { options: optionsFor(ts, options), declarations: fileNames.filter((file) => /\.d\.[cm]?ts$/.test(file)) };
}

/** What bears on the types and on the meaning of the code. The project's settings for its own output do not. */
function optionsFor(ts: Compiler, options: TypeScript.CompilerOptions): TypeScript.CompilerOptions {
  const { ES2022 } = ts.ScriptTarget;
  const kept = [
    "baseUrl",
    "paths",
    "pathsBasePath",
    "configFilePath",
    "types",
    "typeRoots",
    "strict",
    "strictNullChecks",
    "verbatimModuleSyntax",
  ];
  return {
    ...Object.fromEntries(kept.map((name) => [name, options[name] as TypeScript.CompilerOptionsValue])),
    useDefineForClassFields: options.useDefineForClassFields ?? (options.target ?? ES2022) >= ES2022,
    experimentalDecorators: true,
    emitDecoratorMetadata: true,
    // Keeps the names of constant enums, which esbuild makes objects of in the other files.
    isolatedModules: true,
    target: ES2022,
    lib: ["lib.es2022.d.ts"],
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    jsx: ts.JsxEmit.Preserve,
    inlineSourceMap: true,
  };
}
