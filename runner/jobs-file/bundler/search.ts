import { SourceMap, type SourceMapPayload } from "node:module";
import { join } from "node:path";
import type { Metafile } from "esbuild";
import { dependencyOf, SCRIPT } from "../project-files.js";

/** A match in built code. So it is in no comment, no imported text and no code that was dropped. */
export interface Finding {
  match: RegExpExecArray;
  /** The lines of the built code, and which of them matched. */
  lines: string[];
  index: number;
  /** `file:line` in the sources. */
  place: string;
  dependency: string | undefined;
}

export type Search = (pattern: RegExp) => Finding[];

/** `code` must end with its source map. `outputFolder` leads from the jobs file to where it is written. */
export function searchIn(code: string, { inputs }: Metafile, outputFolder = "."): Search {
  const lines = code.slice(0, code.lastIndexOf("//# sourceMappingURL")).split("\n");
  const json = Buffer.from(code.slice(code.lastIndexOf(",") + 1), "base64").toString();
  const map = new SourceMap(JSON.parse(json) as SourceMapPayload);

  // esbuild heads each file's code with its name. The map cannot tell: a package's own may point out of the package.
  let current = "";
  const files = lines.map((line) => {
    if (line.startsWith("// ") && line.slice(3) in inputs) current = line.slice(3);
    return current;
  });

  const isCode = (file: string): boolean => SCRIPT.test(file) && inputs[file]?.with?.type !== "text";

  return (pattern) =>
    lines.flatMap((line, index) => {
      const match = pattern.exec(line);
      if (!match || /^\s*(\/\/|\/?\*)/.test(line) || !isCode(files[index]!)) return [];
      const origin = map.findEntry(index, match.index);
      if (!("originalSource" in origin)) return [];
      const dependency = dependencyOf(files[index]!);
      const source = join(outputFolder, origin.originalSource);
      const place = dependencyOf(source) === dependency ? `${source}:${origin.originalLine + 1}` : files[index]!;
      return [{ match, lines, index, place, dependency }];
    });
}
