// Reads a line of a crontab as Vixie cron and its heirs do. Nothing in it is ever run or expanded.
import { describeCharacter } from "../../character-names.js";
import { InputError } from "../../errors.js";
import { checkNoFurtherField, scheduleOf, schedulesAmong } from "./schedule.js";

export interface Entry {
  /** The time fields as they were written. */
  fields: string[];
  /** In our syntax, with cron's meaning. */
  schedule: string;
  user?: string;
  /** Such as -n, which cron takes off the command. With the blanks after it. */
  options: string;
  command: string;
  /** What follows an unescaped %. */
  input?: string;
}

export interface Variable {
  name: string;
  value: string;
  quote?: string;
  /** Its value may be meant as it is, or end in a job: `run @daily now`. */
  mayHideJob?: boolean;
}

/** Linux passes no longer argument to a shell. */
const LINE_LIMIT = 128 * 1024;

const VARIABLE = /^(?<quote>["']?)(?<name>[A-Za-z_][\w.-]*)\k<quote>\s*=(?<value>.*)$/s;

const ZONE_VARIABLES = /^(CRON_)?TZ$/;

/** No schedule belongs in the value of these. */
const CRON_VARIABLES = /^((CRON_)?TZ|SHELL|PATH|HOME|MAILTO|MAILFROM|LANG|LC_ALL)$/;

/** A period, a delay in minutes and a job's name. L, LW and H would be a day of the month. */
const ANACRON_JOB = /^(\d+|@\w+)\s+\d+\s+(?!(LW?|H)\b)[A-Za-z][\w.-]*\s+\S/;

/** `undefined` for a blank line or a comment. */
export function readLine(text: string, hasUserColumn: boolean): Variable | Entry | undefined {
  const line = text.trim();
  if (line === "" || line.startsWith("#")) return undefined;
  if (Buffer.byteLength(line) > LINE_LIMIT) throw new InputError("the line is over 128 KB. Put its work in a script.");
  checkCharacters(text);
  if (line.replaceAll("\\\\", "").endsWith("\\"))
    throw new InputError("it ends with a backslash, but cron joins no lines. Write the whole of it on one.");
  const { name, value = "" } = VARIABLE.exec(line)?.groups ?? {};
  // A leading hyphen only keeps the job out of the system log.
  return name ? variableOf(name, value.trim()) : entryOf(line.replace(/^-/, ""), hasUserColumn);
}

/** A web page or a word processor leaves characters that look like a blank or like nothing. In quotes they are meant. */
function checkCharacters(text: string): void {
  const unquoted = text.replace(/"[^"]*"|'[^']*'|[ \t]#.*|(?<!\\)%.*/gs, "");
  const [odd] = /\0/.exec(text) ?? /[^\S \t\r]|[\u200b\u2060]/.exec(unquoted) ?? [];
  if (!odd) return;
  throw new InputError(
    `column ${text.indexOf(odd) + 1} holds ${describeCharacter(odd)}, which is no blank to cron or a shell. Retype it.`,
  );
}

function variableOf(name: string, text: string): Variable {
  const [, quote, value] = /^(["'])((?:(?!\1).)*)\1$/s.exec(text) ?? [];
  if (value !== undefined) return { name, value, quote };
  const schedules = schedulesAmong(text.split(/\s+/));
  const isZone = ZONE_VARIABLES.test(name);
  const opensQuote = /^["']/.test(text);
  const ownLine = `Set ${isZone ? "CRON_TZ" : name} on a line of its own, above the job.`;
  // Small numbers or a word such as @daily may be a value's own.
  if (schedules.some((fields) => fields.join().includes("*") || opensQuote || CRON_VARIABLES.test(name))) {
    const orQuote = isZone ? "" : " If all of it is the value, put it in quotes.";
    throw new InputError(
      `${name}: a job follows it on the same line, so cron takes that for its value and never runs it. ${ownLine}${orQuote}`,
    );
  }
  if (opensQuote)
    throw new InputError(`${name}: its closing quote must end the line. Not even a comment may follow it.`);
  if (isZone && /\s/.test(text)) {
    throw new InputError(
      `${name}: a zone has no blanks, and cron takes the rest of the line for its value. Put a job or a comment on a line of its own.`,
    );
  }
  return { name, value: text, mayHideJob: schedules.length > 0 };
}

function entryOf(line: string, hasUserColumn: boolean): Entry {
  if (/^export\s/.test(line)) throw new InputError('a crontab is no shell script. Leave out "export".');
  if (ANACRON_JOB.test(line)) {
    throw new InputError(
      "this is an anacrontab's period, delay and name. Write five time fields instead, and give the job catchUp: Latest to make up for missed runs.",
    );
  }
  const timeFields = line.startsWith("@") ? 1 : 5;
  const head = new RegExp(`^(?:\\S+\\s+){${timeFields + Number(hasUserColumn)}}`).exec(line)?.[0];
  if (!head) {
    const user = hasUserColumn ? ", a user" : "";
    throw new InputError(`this is neither NAME=value nor a job. Write five time fields${user} and a command.`);
  }
  const words = line.split(/\s+/, timeFields + 1);
  const fields = words.slice(0, timeFields);
  const next = words[timeFields] ?? "";
  checkNoFurtherField(fields, next);
  const options = /^(?:-[nqs]+\s+)*/.exec(line.slice(head.length))?.[0] ?? "";
  return {
    fields,
    schedule: scheduleOf(fields),
    user: hasUserColumn ? next : undefined,
    options,
    ...splitAtPercent(line.slice(head.length + options.length)),
  };
}

function splitAtPercent(text: string): Pick<Entry, "command" | "input"> {
  const [command = "", ...lines] = text
    .replace(/\\.|%/gs, (match) => (match === "%" ? "\n" : match === "\\%" ? "%" : match))
    .split("\n");
  const input = lines.join("\n");
  return { command, input: lines.length === 0 ? undefined : input.replace(/(?<=[^\n])$/, "\n") };
}
