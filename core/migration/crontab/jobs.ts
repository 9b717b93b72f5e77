// The entries of one crontab as ScheduledJobs, for pods or for local mode.
import { MAIN_CONTAINER } from "../../cronjob/pod.js";
import { InputError } from "../../errors.js";
import { unlessEmpty } from "../../json.js";
import { checkedManifest, type ScheduledJobManifest } from "../../manifest.js";
import { distinct } from "../../policy/recipients.js";
import type { SpecInput } from "../../resource/spec.js";
import { localLaunch, podLaunch, shellOf } from "./launch.js";
import { nameOf } from "./names.js";
import { REBOOT, warnOfSchedule } from "./schedule.js";
import { checkUserColumn } from "./users.js";
import { addressesIn, filledIn, setVariable } from "./variables.js";
import { readLine, type Entry } from "./line.js";
import { LOCKERS, warnOfPod } from "./pod-differences.js";
import { commandsIn } from "./shell-commands.js";
import type { Warn } from "../warn.js";

export interface CrontabOptions {
  /** Without one, the jobs are for local mode. */
  image?: string;
  system?: boolean;
  namespace?: string;
  /** The machine's zone. */
  timeZone?: string;
  /** The machine's users, in local mode. */
  accounts?: Set<string>;
  /** Who is told beside MAILTO. */
  emailOnFailure?: string[];
}

export class CrontabImport {
  private readonly variables = new Map<string, string>();
  private readonly names = new Map<string, number>();

  constructor(private readonly options: CrontabOptions) {}

  /** Takes the next line, and returns the job that it makes, if any. */
  read(text: string, warn: Warn): ScheduledJobManifest | undefined {
    const line = readLine(text, this.options.system ?? false);
    if (!line) return undefined;
    if ("value" in line) setVariable(this.variables, line, warn);
    else if (line.schedule.toLowerCase() === REBOOT)
      warn(REBOOT, "nothing is run at boot, so this line is left out. Make a service of it.");
    else return this.jobOf(line, warn);
    return undefined;
  }

  private jobOf(entry: Entry, warn: Warn): ScheduledJobManifest {
    const { image, namespace, accounts } = this.options;
    checkUserColumn(entry, accounts, warn);
    checkCommand(entry, warn);
    const job = checkedManifest(
      { name: this.uniqueName(nameOf(entry)), namespace },
      {
        schedule: entry.schedule,
        timeZone: this.timeZone(warn),
        ...(image === undefined ? this.onMachine(entry, warn) : this.inPod(entry, image, warn)),
        emailOnFailure: this.recipients(warn),
      },
    );
    warnOfSchedule(entry.fields, warn);
    return job;
  }

  private onMachine(entry: Entry, warn: Warn): Partial<SpecInput> {
    const launch = { entry, commands: commandsIn(entry.command, shellOf(this.variables)), variables: this.variables };
    return { ...localLaunch(launch, warn), lock: isSingle(entry) };
  }

  private inPod(entry: Entry, image: string, warn: Warn): Partial<SpecInput> {
    const { variables } = this;
    const text = filledIn(entry.command, variables);
    const commands = commandsIn(text, shellOf(variables));
    const { command, env } = podLaunch({ entry, commands, variables }, this.options.timeZone, warn);
    warnOfPod(
      { commands, text, variables, user: entry.user, zone: variables.get("TZ") ?? this.options.timeZone },
      warn,
    );
    const workingDir = variables.get("HOME");
    return {
      image,
      command,
      lock: isSingle(entry) || commands.some(({ programs }) => programs.some((program) => LOCKERS.test(program))),
      env: unlessEmpty(env),
      podTemplate: workingDir ? { spec: { containers: [{ name: MAIN_CONTAINER, workingDir }] } } : undefined,
    };
  }

  private timeZone(warn: Warn): string {
    const [ofTable, ofCommands] = [this.variables.get("CRON_TZ"), this.variables.get("TZ")];
    const { timeZone: ofMachine } = this.options;
    const zone = ofTable || ofMachine || "UTC";
    if (!ofTable && !ofMachine)
      warn("CRON_TZ", "it is unset, so times are UTC. Give the machine's zone with --time-zone.");
    else if (!ofTable) warn("timeZone", `it is ${zone}, the machine's. Choose another with --time-zone.`, "Note");
    else if (ofTable !== ofMachine)
      warn("CRON_TZ", "it is now timeZone. Debian's cron and busybox ignore it, and go by the machine's zone.", "Note");
    if (!ofTable && ofCommands && ofCommands !== zone)
      warn(
        "TZ",
        `as in cron, it is the command's zone, and the schedule stays in ${zone}. For the schedule, set CRON_TZ.`,
      );
    return zone;
  }

  private recipients(warn: Warn): string[] | undefined {
    const { emailOnFailure = [] } = this.options;
    const addresses = addressesIn(this.variables);
    if (addresses.length > 0)
      warn(
        "MAILTO",
        "it is now emailOnFailure, which goes by the exit code. Cron mailed any output; for every run, use email.",
        "Note",
      );
    else if (!this.variables.has("MAILTO") && emailOnFailure.length === 0)
      warn(
        "MAILTO",
        "it is unset. Cron mailed any output to the user, and now nobody is told. Set emailOnFailure, or pass --email-on-failure.",
        "Note",
      );
    if (emailOnFailure.length > 0) return distinct([...addresses, ...emailOnFailure]);
    return unlessEmpty(addresses);
  }

  private uniqueName(name: string): string {
    const count = (this.names.get(name) ?? 0) + 1;
    this.names.set(name, count);
    return count > 1 ? `${name}-${count}` : name;
  }
}

/** Cron lets runs overlap, unless the line has -s. */
function isSingle({ options }: Entry): boolean {
  return options.includes("s");
}

function checkCommand({ command, input }: Entry, warn: Warn): void {
  if (command.startsWith("-"))
    throw new InputError("command: it starts with an option. Cron's own are -n, -q and -s, each before a command.");
  if (/^(#|$)/.test(command)) throw new InputError("command: there is none before the # or the %. Add one.");
  if (input !== undefined)
    warn(
      "%",
      "it ends the command, and the rest is standard input, as in cron but not in supercronic. For the sign itself, write \\%.",
    );
  if (command.includes("\\\\"))
    warn("command", "\\\\ reaches the shell as two backslashes, as in cronie. Debian's cron makes one of them.");
}
