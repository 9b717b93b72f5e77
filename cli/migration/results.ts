// What an import has converted, and what it has to say. What holds for several jobs is said once.
import { counted } from "../../core/counted.js";
import { attempt, InputError } from "../../core/errors.js";
import type { ScheduledJobManifest } from "../../core/manifest.js";
import type { Level, Warn } from "../../core/migration/warn.js";
import { keyOf } from "../../kube/resources.js";
import { plainLine } from "../../core/plain-text.js";

/** Where a job comes from. */
export interface Source {
  /** `file:line` of the field that a complaint starts with. */
  locate: (complaint: string) => string;
  /** Its name, if it has one there. */
  name?: string;
}

interface Remark {
  level: Level;
  text: string;
  sources: Source[];
  /** How many of the sources made a job. A crontab's variable makes none. */
  jobs: number;
}

/** A warning about every job lists their places only if they are no more than this. */
const FEW = 5;

export class Results {
  readonly jobs = new Map<string, ScheduledJobManifest>();
  failures = 0;
  private readonly remarks = new Map<string, Remark>();
  private readonly leftOut: string[] = [];

  /** One that fails is reported, and stops no other. */
  add(source: Source, convert: (warn: Warn) => ScheduledJobManifest | undefined): void {
    const said = new Map<string, Level>();
    const job = attempt(() => convert((field, message, level = "Warning") => said.set(`${field}: ${message}`, level)));
    if (job instanceof InputError) return this.fail(located(source, job.message));
    if (job && this.jobs.has(keyOf(job.metadata)))
      return this.fail(located(source, "metadata.name: an earlier one has this name. Rename one."));
    if (job) this.jobs.set(keyOf(job.metadata), job);
    for (const [text, level] of said) {
      const remark = this.remarks.get(text) ?? { level, text, sources: [], jobs: 0 };
      remark.sources.push(source);
      if (job) remark.jobs++;
      this.remarks.set(text, remark);
    }
  }

  fail(message: string): void {
    this.failures++;
    this.passOver(`Error: ${message}`);
  }

  passOver(message: string): void {
    this.leftOut.push(plainLine(message));
  }

  /** What matters most comes last, where a terminal still shows it. */
  messages(): string[] {
    const at = (level: Level): string[] =>
      [...this.remarks.values()].filter((remark) => remark.level === level).map((remark) => this.describe(remark));
    return [...at("Note"), ...at("Warning"), ...this.leftOut];
  }

  private describe({ level, text, sources, jobs }: Remark): string {
    const [only, other] = sources;
    if (only && !other) return plainLine(`${level}: ${located(only, text)}`);
    const isForAll = jobs === this.jobs.size && jobs > 0;
    const whom = isForAll ? `all ${counted(jobs, "job")}` : counted(sources.length, jobs > 0 ? "job" : "line");
    const summary = plainLine(`${level}: ${whom}: ${text}`);
    if (level === "Note" || (isForAll && jobs > FEW)) return summary;
    return `${summary}\n  at ${plainLine(shortened(sources.map(({ locate }) => locate(text))))}`;
  }
}

function located({ locate, name }: Source, complaint: string): string {
  return `${locate(complaint)}: ${name === undefined ? "" : `${name}: `}${complaint}`;
}

/** Names a file once for its lines: `crontab:3, 7, 12`. */
function shortened(places: string[]): string {
  const fileOf = (place = ""): string => place.slice(0, place.lastIndexOf(":") + 1);
  return places
    .map((place, index) => (fileOf(place) === fileOf(places[index - 1]) ? place.slice(fileOf(place).length) : place))
    .join(", ");
}
