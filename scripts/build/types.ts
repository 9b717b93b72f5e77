// One set of declarations serves both kinds of project: it is CommonJS, which an ES module can also import.
import { dirname, join } from "node:path";
import ts from "typescript";
import { API_ENTRY } from "./bundles.js";
import { DIST, ROOT, writeOutput } from "./write-output.js";

const TYPES = join(DIST, "types");
const ENTRY_REEXPORT = `export * from "./types/${API_ENTRY.replace(/\.ts$/, ".js")}";\n`;

function compilerOptions(): ts.CompilerOptions {
  const file = ts.readJsonConfigFile(join(ROOT, "tsconfig.json"), (path) => ts.sys.readFile(path));
  const { options } = ts.parseJsonSourceFileConfigFileContent(file, ts.sys, ROOT);
  return { ...options, noEmit: false, declaration: true, emitDeclarationOnly: true, rootDir: ROOT, outDir: TYPES };
}

/** The declarations of one source file, and of those that they import. Internal modules stay out. */
function collectDeclarations(program: ts.Program, source: string, outputs: Map<string, string>): void {
  const imported: string[] = [];
  const { diagnostics } = program.emit(program.getSourceFile(source), (path, text) => {
    if (outputs.has(path)) return;
    outputs.set(path, text);
    for (const { fileName } of ts.preProcessFile(text).importedFiles) {
      // A user's compiler would have to load the library's types, under whatever settings it has.
      if (!fileName.startsWith(".")) throw new Error(`The public types in ${source} must not import ${fileName}.`);
      imported.push(join(dirname(source), fileName.replace(/\.js$/, ".ts")));
    }
  });
  if (diagnostics.length > 0) {
    throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(program.getCompilerOptions())));
  }
  for (const file of imported) collectDeclarations(program, file, outputs);
}

export async function buildTypes(): Promise<void> {
  const entry = join(ROOT, API_ENTRY);
  const outputs = new Map([
    [join(TYPES, "package.json"), `{ "type": "commonjs" }\n`],
    [join(DIST, "index.d.mts"), ENTRY_REEXPORT],
    [join(DIST, "index.d.cts"), ENTRY_REEXPORT],
  ]);
  collectDeclarations(ts.createProgram([entry], compilerOptions()), entry, outputs);
  for (const [path, text] of outputs) await writeOutput(path, text);
}
