// The files that pause and silence. They are apart from the state, so they work whatever that is like, and a scheduler
// of an earlier release cannot drop them.
//
//   For one job         For all                      Its lines
//   disabled/ID         .scheduling.disabled         The reason
//   disabled-by/ID      .scheduling.disabled-by      The time of the file above, and its author
//   disabled-until/ID   .scheduling.disabled-until   The end, the author and the reason
//   silenced-until/ID                                The same
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { formatTime } from "../../core/time.js";
import { makeFolder } from "../../runner/files.js";
import type { Mark, Marks } from "../rules/marks.js";
import { fingerprintOf, replaceFile, unlessAbsent } from "./files.js";

type Kind = "disabled" | "disabled-by" | "disabled-until" | "silenced-until";

export interface NewMark {
  reason: string;
  by: string;
  until?: number;
}

/** A method with an optional ID is about that job, or else about all. Write under the state's lock. */
export class MarkFiles {
  constructor(private readonly stateDirectory: string) {}

  read(): Marks {
    const paused = new Set([...this.idsWith("disabled"), ...this.idsWith("disabled-until")]);
    const silences = this.idsWith("silenced-until").flatMap((id) => {
      const mark = this.readTimed("silenced-until", id);
      return mark ? [[id, mark] as const] : [];
    });
    return {
      pausesOfAll: this.readPauses(),
      pauses: new Map([...paused].map((id) => [id, this.readPauses(id)])),
      silences: new Map(silences),
    };
  }

  /** Also one that has ended. */
  readPauses(id?: string): Mark[] {
    return [this.readPlain(id), this.readTimed("disabled-until", id)].filter((mark) => mark !== undefined);
  }

  /** Changes whenever a mark comes or goes. */
  fingerprint(): string {
    const folders = ["disabled", "disabled-until", "silenced-until"].map((kind) => join(this.stateDirectory, kind));
    return [this.pathOf("disabled"), this.pathOf("disabled-until"), ...folders].map(fingerprintOf).join();
  }

  writePause(mark: NewMark, id?: string): void {
    if (mark.until !== undefined)
      return this.write("disabled-until", id, [formatTime(mark.until), mark.by, mark.reason]);
    this.write("disabled", id, [mark.reason]);
    this.write("disabled-by", id, [String(this.readFile("disabled", id)?.since), mark.by]);
  }

  removePauses(id?: string): void {
    for (const kind of ["disabled", "disabled-until", "disabled-by"] as const) this.remove(kind, id);
  }

  writeSilence({ until, by, reason }: Required<NewMark>, id: string): void {
    this.write("silenced-until", id, [formatTime(until), by, reason]);
  }

  removeSilence(id: string): void {
    this.remove("silenced-until", id);
  }

  private readPlain(id: string | undefined): Mark | undefined {
    const file = this.readFile("disabled", id);
    if (!file) return undefined;
    // A pause that someone has since made with `touch` is not this author's.
    const [signed, by] = this.readFile("disabled-by", id)?.lines ?? [];
    const { path, since, lines } = file;
    return { path, since, reason: lines.join("\n"), by: signed === String(since) ? by : undefined };
  }

  private readTimed(kind: Kind, id: string | undefined): Mark | undefined {
    const file = this.readFile(kind, id);
    if (!file) return undefined;
    const [until = "", by, ...reason] = file.lines;
    return { path: file.path, since: file.since, until, by: by || undefined, reason: reason.join("\n") };
  }

  private readFile(kind: Kind, id: string | undefined): { path: string; since: number; lines: string[] } | undefined {
    const path = this.pathOf(kind, id);
    return unlessAbsent(() => {
      const stats = statSync(path);
      const text = stats.isFile() ? readFileSync(path, "utf8").trim() : "";
      return { path, since: Math.max(0, Math.floor(stats.mtimeMs)), lines: text.split(/\r?\n/) };
    });
  }

  private write(kind: Kind, id: string | undefined, lines: string[]): void {
    const path = this.pathOf(kind, id);
    const text = lines.join("\n").trim();
    makeFolder(dirname(path));
    replaceFile(path, text && `${text}\n`);
  }

  private remove(kind: Kind, id: string | undefined): void {
    rmSync(this.pathOf(kind, id), { force: true });
  }

  private idsWith(kind: Kind): string[] {
    return unlessAbsent(() => readdirSync(join(this.stateDirectory, kind))) ?? [];
  }

  private pathOf(kind: Kind, id?: string): string {
    return id === undefined ? join(this.stateDirectory, `.scheduling.${kind}`) : join(this.stateDirectory, kind, id);
  }
}
