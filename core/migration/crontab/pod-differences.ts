// What a command can rely on under cron, and cannot in a pod.
import { usesHome, usesMachinePath, usesWorkingDirectory } from "./paths.js";
import type { Variables } from "./variables.js";
import type { SimpleCommand } from "./shell-commands.js";
import type { Warn } from "../warn.js";

export const LOCKERS = /^(flock|lockf|lockfile|lockfile-create|lockrun|setlock|run-one)$/;

const BY_PROGRAM: [RegExp, string][] = [
  [
    LOCKERS,
    "no other pod sees its lock file, so the job has lock: true. Give jobs that shared the file one lockName, and catchUp: Latest if they waited for it.",
  ],
  [
    /^(sudo|doas|su|runuser|gosu)$/,
    "it changes the user, which a pod seldom may. Set securityContext.runAsUser in podTemplate instead.",
  ],
  [
    /^(systemctl|service|invoke-rc\.d|rc-service|supervisorctl|pm2|docker|docker-compose|podman|apachectl|apache2ctl|nginx|reboot|shutdown|mount|umount|fstrim|zfs|zpool|btrfs|iptables|hwclock|ntpdate|apt|apt-get|yum|dnf|logrotate|journalctl|certbot|anacron|at|notify-send)$/,
    "it manages the machine or its services, which a pod cannot reach. Keep it on the machine, in local mode.",
  ],
  [
    /^(ps|pgrep|pidof|pkill|kill|killall|df|free|uptime)$/,
    "it looks at the machine's processes or disks, and a pod sees only its own.",
  ],
  [
    /^(mail|mailx|sendmail|mutt|msmtp)$/,
    "it sends mail through the machine, and a pod has no mail system. Set email, or use an SMTP server.",
  ],
  [/^(logger|systemd-cat)$/, "it writes to the system log, and a pod has none. Print instead: a run keeps its log."],
  [
    /^(ssh|scp|sftp|git|gpg|aws|gcloud|gsutil|az|rclone|s3cmd|kubectl)$/,
    "it takes keys or settings from the home folder, such as ~/.ssh. Mount them from a Secret.",
  ],
  [
    /^(setsid|screen|tmux|daemon|daemonize|start-stop-daemon)$/,
    "what it leaves running ends with the pod. Make a Deployment of that.",
  ],
  [/^run-parts$/, "run-parts finds only the image's scripts. Make a job of each of the machine's."],
];

const DATABASE_CLIENTS =
  /^(psql|pg_dump|pg_dumpall|vacuumdb|mysql|mysqldump|mysqlcheck|mariadb|mariadb-dump|redis-cli|mongodump|mongosh)$/;

export interface PodLine {
  commands: SimpleCommand[];
  /** The command, with the crontab's variables filled in. */
  text: string;
  variables: Variables;
  user?: string;
  /** The zone that `date` gave under cron, if it is known. */
  zone?: string;
}

export function warnOfPod(line: PodLine, warn: Warn): void {
  warn(
    "image",
    "each run has a new pod, with the image's files, user, working directory and PATH, and without the machine's /etc/environment, umask and limits. Every program and script must be in the image. Only the line is checked, and not the scripts that it runs.",
    "Note",
  );
  if (line.variables.has("PATH"))
    warn("PATH", "it replaces the image's. Remove it from env if that has others.", "Note");
  if (line.user)
    warn(
      "user",
      `it ran as ${line.user}, and now runs as the image's user. Set podTemplate.spec.securityContext if that matters.`,
    );
  for (const message of new Set(differencesOf(line))) warn("command", message);
}

function* differencesOf({ commands, text, variables, zone }: PodLine): Generator<string> {
  const programs = commands.flatMap((command) => command.programs);
  for (const [names, message] of BY_PROGRAM) if (programs.some((program) => names.test(program))) yield message;

  const firstCd = commands.findIndex(({ programs }) => programs.includes("cd"));
  const atHome = firstCd < 0 ? commands : commands.slice(0, firstCd + 1);
  if (!variables.has("HOME") && atHome.some(usesWorkingDirectory))
    yield "it has a relative path, or a tool that looks for its project where it starts. Cron starts in the home folder, and a pod in the image's working directory. Start with cd and a full path.";
  if (commands.some(usesHome) || /\$\{?HOME\b/.test(text))
    yield "it uses the home folder, which is now the image's, without the machine's files and dotfiles.";

  const written = commands.flatMap(({ programs, args, writes }) =>
    programs.includes("tee") ? [...writes, ...args.filter((arg) => !arg.startsWith("-"))] : writes,
  );
  if (written.some((path) => !/^\/(dev|proc)\//.test(path)))
    yield "it writes to a file, which is lost with the pod. Print instead, as a run keeps its log, or mount a volume.";
  if (commands.some(usesMachinePath))
    yield "it names a file or folder of the machine. A pod has only its image's, and loses what it changes. Put it in the image, or mount a volume.";
  if (/(^|[\s;&|(])((test|\[\[?)( !)? -[defrsx]|command -v) /.test(text))
    yield "it first checks for a file or a program. If the image lacks that, a run may do nothing and still succeed.";

  const hasHost = ["PGHOST", "MYSQL_HOST"].some((name) => variables.has(name) || text.includes(`${name}=`));
  if (/\b(localhost|127\.0\.0\.1)\b|\[::1\]|\.sock\b/.test(text) || (!hasHost && commands.some(usesLocalDatabase)))
    yield "it talks to localhost or a socket, which is now the pod's own. Give it a Service's or a server's name.";
  if (
    commands.some(
      ({ programs, args }) => programs.includes("rsync") && args.some((arg) => /^[\w.@-]+:(?![:/]\/?\/)/.test(arg)),
    )
  )
    yield "rsync logs in with the keys in ~/.ssh. Mount them from a Secret.";

  if (programs.includes("hostname") || /\$\{?HOSTNAME\b|\buname -n/.test(text))
    yield "it asks for the host's name, which is now the pod's, and differs in each run.";
  if (programs.includes("whoami") || programs.includes("id") || /\$\{?(USER|LOGNAME)\b/.test(text))
    yield "it asks who the user is. That is now the image's, and a pod sets neither USER nor LOGNAME. Set them in env.";
  if (
    zone !== "UTC" &&
    commands.some(
      ({ programs, args }) => programs.includes("date") && !args.some((arg) => /^(-u|--utc|\+%s$)/.test(arg)),
    )
  ) {
    yield zone
      ? "date gives the zone in TZ only if the image has tzdata, and otherwise UTC."
      : "date now gives UTC. Give the machine's zone with --time-zone, which sets TZ.";
  }
}

/** Without a host, these clients use the machine's own server. */
function usesLocalDatabase({ programs, args }: SimpleCommand): boolean {
  return (
    DATABASE_CLIENTS.test(programs.at(-1) ?? "") && !args.some((arg) => /^(-h|--host|--uri|\$)|:\/\/|host=/.test(arg))
  );
}
