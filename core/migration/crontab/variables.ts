// The variables of a crontab. Each holds for the lines after it.
import { InputError } from "../../errors.js";
import { specSchema } from "../../resource/spec.js";
import type { Variable } from "./line.js";
import type { Warn } from "../warn.js";

export type Variables = ReadonlyMap<string, string>;

const UNDERSTOOD = ["MAILTO", "CRON_TZ", "SHELL"];
const IGNORED = [
  "MAILFROM",
  "RANDOM_DELAY",
  "START_HOURS_RANGE",
  "CONTENT_TYPE",
  "CONTENT_TRANSFER_ENCODING",
  "MLS_LEVEL",
];

/** Each job gets a copy of all of them. */
const VARIABLE_LIMIT = 200;

const FILLED_IN_LIMIT = 4096;

/** No message quotes a value, which may be a password. */
export function setVariable(variables: Map<string, string>, variable: Variable, warn: Warn): void {
  const { name, value, quote, mayHideJob } = variable;
  if (mayHideJob)
    warn(
      name,
      "its value holds a schedule, and makes no job, as in cron. Put a job on a line of its own, or the value in quotes.",
    );
  if (IGNORED.includes(name)) return warn(name, "it is dropped, as it is a setting of cron itself.");
  if (name === "LOGNAME") return warn(name, "it is dropped, as cron lets no crontab change it.");
  if (variables.size >= VARIABLE_LIMIT && !variables.has(name))
    throw new InputError(`${name}: ${VARIABLE_LIMIT} variables are the most. Let the commands read some from a file.`);
  if (name !== name.toUpperCase() && UNDERSTOOD.includes(name.toUpperCase()))
    warn(name, `to cron this is an ordinary variable, and so it is here. Did you mean ${name.toUpperCase()}?`);
  if (!quote && /\s#|^#\s/.test(value))
    warn(name, "the # and what follows are part of its value, as in cron. Put a comment on a line of its own.");
  if (name === "MAILTO") {
    const dropped = recipientsIn(value).filter((recipient) => !isAddress(recipient));
    if (dropped.length > 0) warn(name, `${dropped.join(", ")} is no mail address, and is dropped. Set emailOnFailure.`);
  } else if (quote !== "'" && /\$[A-Za-z_{(]|`|(^|:)~(\/|$)/.test(value)) {
    warn(name, "$NAME, `…` and ~ in its value stay as written, as in cron. Write out what they stand for.");
  }
  variables.set(name, value);
}

/** A command with the values of its variables, to check it by. Those that would make it huge stay out. */
export function filledIn(command: string, variables: Variables): string {
  let room = FILLED_IN_LIMIT;
  return command.replace(/\$\{?(\w+)\}?/g, (reference, name: string) => {
    const value = variables.get(name);
    if (value === undefined) return reference;
    room -= value.length;
    return room >= 0 ? value : reference;
  });
}

export function addressesIn(variables: Variables): string[] {
  return recipientsIn(variables.get("MAILTO") ?? "").filter(isAddress);
}

function recipientsIn(mailTo: string): string[] {
  return mailTo.split(/[\s,]+/).filter(Boolean);
}

/** Cronie would expand a variable in it. */
function isAddress(recipient: string): boolean {
  return !recipient.includes("$") && specSchema.shape.email.safeParse([recipient]).success;
}
