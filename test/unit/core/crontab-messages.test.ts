import { describe, expect, test } from "vitest";
import { CrontabImport } from "../../../core/migration/crontab/jobs.js";

function imported(text: string, options = {}) {
  const crontab = new CrontabImport({ timeZone: "Europe/Berlin", ...options });
  const warnings = [];
  const warn = (field, message, level) => level === "Note" || warnings.push(`${field}: ${message}`);
  const [job] = text.split("\n").flatMap((line) => crontab.read(line, warn) ?? []);
  return { ...job, warnings };
}

const matching = (...messages: RegExp[]) => messages.map((message) => expect.stringMatching(message));

test.for([
  ["TZ=Europe/Berlin 0 4 * * * backup", /a job follows it.*Set CRON_TZ/],
  ['A="b c" B=d @daily backup', /a job follows it/],
  ["A=b 0 4 * * * backup", /a job follows it.*put it in quotes/],
  ["MAILTO=a@example.com @daily backup", /a job follows it/],
  ["TZ=UTC 0 4 * * *backup", /a zone has no blanks/],
  ["TZ=UTC 0 4 * * backup now", /a zone has no blanks/],
  ["CRON_TZ=UTC # why", /a zone has no blanks/],
  ['A="b" # why', /closing quote/],
  ["export A=b", /Leave out "export"/],
  ["0 15 10 * * mon-fri report", /"mon-fri" is a sixth time field/],
  ["0 15 10 ? * 6L report", /sixth time field.*Quartz/],
  ["0 15 10 ? * Friday#2 2030 report", /sixth time field/],
  ["0 0 3 * * */2 report", /sixth time field/],
  ["@daily 0 3 * * * report", /@daily takes none/],
  ["0 3 * * 1 - 5 report", /a blank splits/],
  ["0 3 * * mon -fri report", /a blank splits/],
  ["0, 30 3 * * * report", /a blank splits/],
  ["* /5 * * * * report", /a blank splits/],
  ["0 3 * * * 2030 backup", /is a year/],
  ["0 3 * * * 2030-2035 backup", /is a year/],
  ["0 22-2 * * * poll", /hour range 22-2 runs backwards.*Write 0,1,2,22,23/],
  ["0 3 * nov-feb * poll", /month range nov-feb runs backwards/],
  ["0 3 * * 3,fri-mon/2 poll", /weekday range fri-mon\/2 runs backwards/],
  ["50~10 3 * * * poll", /lower end first/],
  ["0 3 1,* * 9 poll", /weekday 9 does not exist/],
  ["0 3 * * * -x backup", /starts with an option/],
  ["0 3 * * * # backup", /there is none/],
  ["0 3 * * * backup \\", /joins no lines/],
  ["0 3 * * * backup\u00a0--all", /column 17 holds a no-break space/],
  ["MAILTO\u200b=a@example.com", /U\+200B/],
  ["7\t10\tcron.weekly\trun-parts --report /etc/cron.weekly", /anacrontab/],
  ["@monthly 15 cron.monthly run-parts /etc/cron.monthly", /anacrontab/],
  [`@daily echo ${"a".repeat(2 ** 17)}`, /over 128 KB/],
])("refuses line %#", ([line, message]) => expect(() => imported(line)).toThrow(message));

test.for(["/usr/bin/backup db", "php cron.php", "cd /srv && make", "report --all", "report > out", "sync.sh db"])(
  "with --system, %s lacks its user",
  (command) => expect(() => imported(`0 3 * * * ${command}`, { system: true })).toThrow(/--system expects a user/),
);

test("an unknown macro is the cause, and not the user after it", () => {
  expect(() => imported("@every 5m root poll", { system: true })).toThrow(/"@every" is not a schedule/);
});

test.for([
  ["*/90 * * * * poll", /just minute 0/],
  ["0 */7 * * * poll", /does not divide the day/],
  ["0 0 */14 * * poll", /does not divide the month/],
  ["5/10 * * * * poll", /busybox ignores the step/],
  ["0 3 * * 1#2 poll", /runs every week/],
  ["0 3 ? * 6L poll", /1 in Quartz/],
  ["0 3 * * sat-sun poll", /runs up to Sunday/],
  ["0 3 * * * www-data php cron.php", /"www-data" is run as a program.*--system/],
  ["@daily root backup", /"root" is run as a program/],
  ["@daily jan php report.php", /"jan" is run as a program/],
  ["@daily alice /home/alice/sync.sh", /"alice" is run as a program/],
  ["@daily backup cd /srv && make", /"backup" is run as a program/],
  ["@daily bob report", /"bob" is run as a program/],
  ["@daily deploy /opt/x.sh", /"deploy" is run as a program/],
  ["@daily deploy find /tmp -delete", /"deploy" is run as a program/],
  ["@daily deploy test -x /opt/x && /opt/x", /"deploy" is run as a program/],
  ["@daily root cd / && run-parts /etc/cron.daily", /"root" is run as a program/],
  ["@daily restic /usr/bin/restic backup", /"restic" is run as a program/],
  ["MSG=run @daily now", /holds a schedule.*in quotes/],
  ["LEVELS=1 2 3 4 5 all", /holds a schedule.*in quotes/],
  ["TZ=Asia/Tokyo\n@daily poll", /schedule stays in Europe\/Berlin/],
  ["PATH=$PATH:/opt/bin", /stay as written/],
  ["PATH=/bin:~/bin", /stay as written/],
  ["A=b # why", /part of its value/],
  ["MAILTO=$USER@example.com", /no mail address/],
  ["LOGNAME=bob", /dropped/],
  ["@daily echo a\\\\b", /two backslashes/],
  ["@daily sh -c 'poll &'", /ended with the run/],
])("warns of %s", ([text, message]) => {
  expect(imported(text, { accounts: new Set(["bob"]) }).warnings).toEqual(matching(message));
});

test.for([
  ["0 3 * * * -n -q backup", { command: ["/bin/sh", "-c", "backup"], lock: false }],
  ["0 3 * * * -ns backup", { command: ["/bin/sh", "-c", "backup"], lock: true }],
  ["6~15 ~ * * mon~fri backup", { schedule: "H(6-15) H * * H(mon-fri)" }],
  ["~/20 ~5 20~ * * backup", { schedule: "H/20 H(0-5) H(20-31) * *" }],
  ["@daily backup", { env: [{ name: "TZ", value: "Europe/Berlin" }] }],
  ["@daily flock -n /run/a backup", { lock: true }],
  ["HOME=/srv\n@daily ./backup", { podTemplate: { spec: { containers: [{ workingDir: "/srv" }] } } }],
])("carries %s over", ([text, spec]) => expect(imported(text, { image: "tools" }).spec).toMatchObject(spec));

// The names are those that commit 7542bf7 gave.
test.for([
  ["0 3 * * * -n backup", false, "backup-9472d"],
  ["0 3 */2 * mon cd /srv && php artisan report%input", false, "artisan-report-6ed8a"],
  ["@daily\twww-data  nice /opt/sync.sh db", true, "sync-db-2f4b1"],
])("%s keeps its name", ([line, system, name]) => {
  for (const image of ["tools", undefined]) expect(imported(line, { system, image }).metadata.name).toBe(name);
});

test.for([
  "bundle exec rake x",
  "kubectl exec -it web -- report",
  "podman exec web report",
  "pnpm exec report",
  "composer exec report",
  "restic ls x",
  "go test ./...",
  "yarn node x.js",
  "pytest test.py",
  "runitor /usr/bin/backup",
  "unknown exec -it web",
  "unknown ls x",
  "unknown x.py",
])("%s does not start with a user", (command) => {
  expect(imported(`@daily ${command}`, { accounts: new Set(["restic"]) }).warnings).toEqual([]);
});

test("--system takes a user who is named after a tool", () => {
  expect(imported("@daily yarn /opt/clean.sh", { system: true }).spec.command).toContain("yarn");
});

test.for([
  ["report &> /dev/null", "trap wait EXIT; ", /waits for it.*exit code is lost.*>file 2>&1/],
  ["exec report &>>/dev/null", "trap wait EXIT; ", /waits for it.*exit code is lost/],
  ["(report; poll) &>/dev/null", "trap wait EXIT; ", /waits for it.*exit code is lost/],
  ["report &>/dev/null &", "trap wait EXIT; ", /lasts until/],
  ["mksh -c 'report &>/dev/null'", "", /ended early.*>file 2>&1/],
])("%s is in the background for sh", ([command, trap, message]) => {
  for (const image of ["tools", undefined]) {
    const { spec, warnings } = imported(`@daily ${command}`, { image });
    expect(spec.command[2].replace("cd ~ || exit; ", "")).toBe(`${trap}${command}`);
    expect(warnings).toEqual(matching(message));
  }
});

describe("only for a pod", () => {
  test.for([
    ["./bin/sync.sh", /relative path/],
    ["nice -n 5 php artisan schedule:run", /relative path/],
    ["cd app && make", /relative path/],
    ["report --config=report.yaml", /relative path/],
    ["source .env && foo", /relative path/],
    ["rm -rf tmp/cache", /relative path/],
    ["find logs -mtime +7 -delete", /relative path/],
    ["tar czf - data | upload", /relative path/],
    ["npm run sync", /relative path/],
    ["report < input", /relative path/],
    ["/var/www/cron.sh", /file or folder of the machine/],
    ["nice /etc/cron.daily/foo", /file or folder of the machine/],
    ["php /var/www/artisan schedule:run", /file or folder of the machine/],
    ["cd /srv/app && ./run", /file or folder of the machine/],
    ["/home/jan/sync /home/jan/data", /home folder/],
    ["~/bin/sync", /home folder/],
    ['. "$HOME/.profile"; report', /home folder/],
    ["bash -lc 'report'", /home folder/],
    ["report >>$LOG 2>&1", /writes to a file/],
    ["report | tee -a /var/log/report", /writes to a file/],
    ["find /tmp -mtime +7 -delete", /file or folder of the machine/],
    [". /etc/environment; report", /file or folder of the machine/],
    ["[ -x /usr/bin/report ] && report", /still succeed/],
    ["/usr/bin/flock -w 5 /run/lock/a -c 'report'", /lock file/],
    ["sudo -u app systemctl restart app", /changes the user/, /manages the machine/],
    ['sh -c "docker system prune"', /manages the machine/],
    ["pgrep app || start", /processes/],
    ["curl http://localhost:8080/cron", /localhost/],
    ["pg_dump shop | upload", /localhost/],
    ["report | mail -s report ops", /mail system/],
    ["report 2>&1 | logger -t report", /system log/],
    ["ssh db backup", /\.ssh/],
    ["rsync -a /app/out db:/in", /\.ssh/],
    ["setsid -f worker", /ends with the pod/],
    ['report --host "$(hostname -f)"', /host's name/],
    ["report $LOGNAME", /who the user is/],
    ["report `date +\\%F`", /tzdata/],
    ["run-parts /etc/cron.daily", /image's scripts/],
  ])("%s is warned of", ([command, ...messages]) => {
    const text = `LOG=/var/log/report\n@daily ${command}`;
    expect(imported(text, { image: "tools" }).warnings).toEqual(matching(...messages));
    expect(imported(text).warnings).toEqual([]);
  });
});

test.for([
  "*/15 9-17 */2 jan-mar MON-FRI /usr/local/bin/report --all >/dev/null 2>&1",
  "0 0 L * 7 cd /app && ./bin/sync.sh > /dev/null",
  "0 9-17/5 * * 5-7 python3 -m shop.report > /proc/1/fd/1",
  "@daily php /app/artisan schedule:run",
  "@daily curl -fsS 'https://example.com/a?b=1&c=2#d' -o /dev/null",
  '@daily echo "docker is down & mail\u00a0is too" # ssh > out',
  "@daily pg_dump -h db shop | upload $(date -u +\\%F) $((1 << 2))",
  "@daily 7z t",
  "@daily backup --all",
  "@daily make -C /app test",
  "@daily npm --prefix /app test",
  "@daily cd /app && npm test && rm -rf tmp/cache",
  "@daily find /app/logs -name old -delete; tail -n 5 /app/log; chown app /app/log; report deploy/web",
  "SHELL=/bin/bash\n@daily report &> /dev/null",
  "SHELL=/usr/bin/zsh\n@daily report &>> /dev/null",
  "@daily bash -c 'report &> /dev/null'; echo '&>'",
  'PORTS=80 443 8080 8443 9000 all\nLINE="0 4 * * * backup"\n@daily report',
  "@daily monit summary",
  "@daily report & poll & wait",
  "PORTS=80 443 8080 8443 9000 9001 9002\nWHEN=0 4 * * *\nCOLOR=#fff\nPRICE='$a # b'\nEMPTY=\n@daily report",
])("%s raises no alarm", (text) => {
  const accounts = new Set(["root", "backup"]);
  for (const options of [{ image: "tools" }, { accounts }]) expect(imported(text, options).warnings).toEqual([]);
});
