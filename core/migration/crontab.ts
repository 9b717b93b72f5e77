// Reads a crontab as Vixie cron and its heirs do. Nothing in it is ever run or expanded.
import { InputError } from "../errors.js";

export interface Entry {
  /** In our syntax, with cron's meaning. */
  schedule: string;
  user?: string;
  command: string;
  /** What follows an unescaped %. */
  input?: string;
}

export type Line = { variable: string; value: string } | Entry;

const VARIABLE = /^(?<quote>["']?)(?<name>[A-Za-z_][\w.-]*)\k<quote>\s*=(?<value>.*)$/s;

/** Unmistakably a weekday field, and so neither a command nor a user. */
const FIELD = /^([*?]|[0-7]|SUN|MON|TUE|WED|THU|FRI|SAT)([-,/#]([0-7]|SUN|MON|TUE|WED|THU|FRI|SAT))*$/;

/** `undefined` for a blank line or a comment. */
export function readLine(text: string, hasUserColumn: boolean): Line | undefined {
  const line = text.trim();
  if (line === "" || line.startsWith("#")) return undefined;
  const { name, value = "" } = VARIABLE.exec(line)?.groups ?? {};
  if (name) return { variable: name, value: value.trim().replace(/^(["'])(.*)\1$/s, "$2") };

  // A leading hyphen only keeps the job out of the system log.
  const words = line.replace(/^-/, "");
  const timeFields = words.startsWith("@") ? 1 : 5;
  const columns = timeFields + Number(hasUserColumn);
  const head = new RegExp(`^(?:\\S+\\s+){${columns}}`).exec(words)?.[0];
  if (!head) {
    const user = hasUserColumn ? ", a user" : "";
    throw new InputError(`this is neither NAME=value nor a job. Write five time fields${user} and a command.`);
  }
  if (timeFields === 5 && FIELD.test(words.split(/\s+/, 6)[5] ?? "")) {
    throw new InputError("it has six time fields, and seconds are not supported. Remove the first.");
  }
  const fields = head.trim().split(/\s+/);
  return {
    schedule: scheduleOf(fields.slice(0, timeFields)),
    user: fields[timeFields],
    ...splitAtPercent(words.slice(head.length)),
  };
}

/** To cron, a day field that starts with * asks for both to match. To Kubernetes, one that holds a bare * does. */
function scheduleOf(fields: string[]): string {
  const [minute, hour, day, month, weekday] = fields;
  if (day === undefined || weekday === undefined) return fields.join(" ");
  const isStar = (field: string): boolean => field.split(",").some((term) => /^\*(\/0*1)?$/.test(term));
  const cronNeedsBoth = day.startsWith("*") || weekday.startsWith("*");
  if (cronNeedsBoth === (isStar(day) || isStar(weekday))) return fields.join(" ");
  return [minute, hour, ...(cronNeedsBoth ? [day, month, `+${weekday}`] : ["*", month, "*"])].join(" ");
}

function splitAtPercent(text: string): Pick<Entry, "command" | "input"> {
  const [command = "", ...lines] = text
    .replace(/\\.|%/gs, (match) => (match === "%" ? "\n" : match === "\\%" ? "%" : match))
    .split("\n");
  const input = lines.join("\n");
  return { command, input: lines.length === 0 ? undefined : input.replace(/(?<=[^\n])$/, "\n") };
}
