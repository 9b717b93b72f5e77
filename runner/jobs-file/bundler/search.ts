import { SourceMap, type SourceMapPayload } from "node:module";
import { join } from "node:path";
import { dependencyOf, SCRIPT } from "../project-files.js";

/** A match in built code. So it is in no comment, and in no code that was dropped. */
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
export function searchIn(code: string, outputFolder = "."): Search {
  const lines = code.slice(0, code.lastIndexOf("//# sourceMappingURL")).split("\n");
  const json = Buffer.from(code.slice(code.lastIndexOf(",") + 1), "base64").toString();
  const map = new SourceMap(JSON.parse(json) as SourceMapPayload);
  return (pattern) =>
    lines.flatMap((line, index) => {
      const match = pattern.exec(line);
      if (!match || /^\s*(\/\/|\/?\*)/.test(line)) return [];
      const origin = map.findEntry(index, match.index);
      if (!("originalSource" in origin) || !SCRIPT.test(origin.originalSource)) return [];
      const place = `${join(outputFolder, origin.originalSource)}:${origin.originalLine + 1}`;
      return [{ match, lines, index, place, dependency: dependencyOf(origin.originalSource) }];
    });
}
