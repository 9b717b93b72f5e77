// The entries of one crontab as ScheduledJobs. A variable holds for the lines after it.
import { InputError } from "../errors.js";
import { asName } from "../names.js";
import { checkedManifest, type ScheduledJobManifest } from "../manifest.js";
import { specSchema } from "../resource/spec.js";
import { shortHash } from "../text.js";
import type { Warn } from "./cronjob.js";
import { readLine, type Entry } from "./crontab.js";

export interface CrontabOptions {
  image: string;
  system?: boolean;
  namespace?: string;
  timeZone?: string;
}

const UNDERSTOOD = ["MAILTO", "CRON_TZ", "SHELL"];
const IGNORED = ["MAILFROM", "RANDOM_DELAY", "CONTENT_TYPE", "CONTENT_TRANSFER_ENCODING", "MLS_LEVEL"];
/** Each job gets a copy of all of them. */
const VARIABLE_LIMIT = 200;
const STEM_LENGTH = 40;
const WRAPPERS = /^(cd \S+|test .*|\[ .*|sleep .*|umask .*)$/;
const NOISE =
  /^(-.*|\w+=.*|\$\w+|\d+|.*\.lock|env|nice|ionice|nohup|flock|exec|timeout|if|then|fi|(ba)?sh|python3?|php|perl|node)$/;

export class CrontabImport {
  private readonly variables = new Map<string, string>();
  private readonly names = new Map<string, number>();
  private hasWarnedOfZone = false;

  constructor(private readonly options: CrontabOptions) {}

  /** Takes the next line, and returns the job that it makes, if any. */
  read(text: string, warn: Warn): ScheduledJobManifest | undefined {
    const line = readLine(text, this.options.system ?? false);
    if (!line) return undefined;
    if ("variable" in line) return void this.set(line.variable, line.value, warn);
    if (line.schedule.toLowerCase() !== "@reboot") return this.jobOf(line, warn);
    return void warn("@reboot", "a cluster has no boot, so this line is left out.");
  }

  private set(name: string, value: string, warn: Warn): void {
    if (IGNORED.includes(name)) return warn(name, "it is dropped, as it is a setting of cron itself.");
    if (this.variables.size >= VARIABLE_LIMIT)
      throw new InputError(`${name}: ${VARIABLE_LIMIT} variables are the most. Put some in a ConfigMap.`);
    if (name !== name.toUpperCase() && UNDERSTOOD.includes(name.toUpperCase())) {
      warn(name, `to cron this is an ordinary variable, and so it is here. Did you mean ${name.toUpperCase()}?`);
    }
    if (name === "MAILTO" && value) {
      const local = recipientsIn(value).filter((recipient) => !isAddress(recipient));
      if (local.length > 0) warn(name, `${local.join(", ")} is no mail address, and is dropped. Set emailOnFailure.`);
      if (recipientsIn(value).some(isAddress))
        warn(name, "it becomes emailOnFailure. Cron mailed any output; for every run, use email.");
    }
    this.variables.set(name, value);
  }

  private jobOf(entry: Entry, warn: Warn): ScheduledJobManifest {
    const { schedule, user, command, input } = entry;
    const { MAILTO = "", CRON_TZ, ...environment } = Object.fromEntries(this.variables);
    const timeZone = CRON_TZ || this.options.timeZone;
    if (!timeZone && !this.hasWarnedOfZone)
      warn("CRON_TZ", "it is unset, so times are UTC. Give the machine's zone with --time-zone.");
    this.hasWarnedOfZone ||= !timeZone;
    if (user)
      warn(
        "user",
        `it ran as ${user}, and now runs as the image's user. Set podTemplate.spec.securityContext if that matters.`,
      );
    else if (/^root\s/.test(command))
      warn("command", 'it starts with "root". If that is a user column, pass --system.');
    if (input !== undefined)
      warn("%", "it ends the command, and the rest is standard input, as in cron. For the sign itself, write \\%.");

    const shell = environment.SHELL || "/bin/sh";
    const words = input === undefined ? [command] : ['printf %s "$1" | "$0" -c "$2"', shell, input, command];
    const recipients = recipientsIn(MAILTO).filter(isAddress);
    const env = Object.entries(environment).map(([name, value]) => ({ name, value: unexpanded(value) }));
    return checkedManifest(
      { name: this.nameOf(entry), namespace: this.options.namespace },
      {
        schedule,
        timeZone: timeZone ?? "UTC",
        image: this.options.image,
        command: [shell, "-c", ...words].map(unexpanded),
        // Cron lets runs overlap.
        lock: false,
        env: env.length > 0 ? env : undefined,
        emailOnFailure: recipients.length > 0 ? recipients : undefined,
      },
    );
  }

  /** It rests on the entry alone, so adding or moving lines renames no job. */
  private nameOf(entry: Entry): string {
    const name = `${stemOf(entry.command) || stemOf(entry.input ?? "") || "job"}-${shortHash(entry, 5)}`;
    const count = (this.names.get(name) ?? 0) + 1;
    this.names.set(name, count);
    return count > 1 ? `${name}-${count}` : name;
  }
}

/** The program and its first arguments, without paths, options and what merely wraps it. */
function stemOf(command: string): string {
  const parts = command
    .slice(0, 2000)
    .split(/&&|\|\||[;|'"]/)
    .map((part) => part.replace(/\d?>.*|^[\s({]+/g, "").trim());
  const words = parts
    .filter((part) => !WRAPPERS.test(part.replace(/^if /, "")))
    .flatMap((part) => part.split(/\s+/))
    .map((word) => (word.includes("=") ? word : word.slice(word.lastIndexOf("/") + 1)))
    .filter((word) => asName(word) && !NOISE.test(word));
  const stem = words
    .slice(0, 3)
    .map((word) => word.replace(/\.(sh|py|pl|php|js|rb)$/, ""))
    .join(" ");
  return `${asName(stem)}-`.slice(0, STEM_LENGTH + 1).replace(/-[^-]*$/, "");
}

function recipientsIn(mailTo: string): string[] {
  return mailTo.split(/[\s,]+/).filter(Boolean);
}

function isAddress(recipient: string): boolean {
  return specSchema.shape.email.safeParse([recipient]).success;
}

/** The kubelet would expand $(NAME) and $$ before the shell sees them. */
function unexpanded(text: string): string {
  return text.replace(/\$(?=[$(])/g, "$$$$");
}
