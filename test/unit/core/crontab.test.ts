import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Calendar } from "../../../core/calendar/calendar.js";
import { CrontabImport } from "../../../core/migration/crontab/jobs.js";
import { readLine } from "../../../core/migration/crontab/line.js";
import { DAY } from "../../../core/time.js";

function jobsOf(lines: string[], options = {}) {
  const crontab = new CrontabImport({ image: "tools", ...options });
  return lines.flatMap((line) => crontab.read(line, () => {}) ?? []);
}

/** What the kubelet makes of a word when no variable is defined but X. */
const expanded = (word: string) => word.replace(/\$\$|\$\(X\)/g, (match) => (match === "$$" ? "$" : "expanded"));

test("variables hold for the lines after them", () => {
  const lines = [
    "@daily first",
    'MAILTO = "a@example.com, root"',
    "CRON_TZ=Asia/Tokyo",
    "SHELL=/bin/bash",
    "A=' $(X) '",
    "@daily second",
  ];
  expect(jobsOf(lines).map(({ spec }) => spec)).toMatchObject([
    { command: ["/bin/sh", "-c", "first"], timeZone: "UTC", emailOnFailure: undefined },
    {
      command: ["/bin/bash", "-c", "second"],
      timeZone: "Asia/Tokyo",
      emailOnFailure: ["a@example.com"],
      env: [{ name: "SHELL" }, { name: "A", value: " $$(X) " }],
    },
  ]);
});

test("what follows % reaches the command as its input", () => {
  const [program, ...args] = jobsOf(["@daily echo 100\\%; cat%it's%$(X)"])[0].spec.command.map(expanded);
  expect(execFileSync(program, args, { encoding: "utf8" })).toBe("100%\nit's\n$(X)\n");
});

test("a command reaches the shell as written, and its name rests on its own line alone", () => {
  const command = fc
    .array(fc.constantFrom("$", "$(X)", "(", "%", " ", "a", "#", "=", "'", "é"))
    .map((parts) => `run ${parts.join("")};`);
  const gap = fc.constantFrom(" ", "\t", "  \t");
  const property = fc.property(command, gap, fc.boolean(), (command, gap, system) => {
    const line = (gap: string) =>
      ["5", "4", "*", "*", "7", ...(system ? ["root"] : []), command.replaceAll("%", "\\%")].join(gap);
    const [job] = jobsOf([`${gap}${line(gap)}\r`], { system });
    expect(expanded(job.spec.command[2])).toBe(command);
    expect(job.metadata.name).toMatch(/^run[a-z0-9-]*-[0-9a-f]{5}$/);
    expect(jobsOf(["# comment", "@hourly root run", line(" ")], { system })[1]).toEqual(job);
  });
  fc.assert(property, { seed: 5 });
});

test("the day fields keep cron's meaning", () => {
  const days = {
    "*": () => true,
    "*/2": (day) => day % 2 === 1,
    "1-7": (day) => day <= 7,
    "1,*": () => true,
    "*/1": () => true,
  };
  const weekdays = {
    "*": () => true,
    "*/2": (day) => day % 2 === 0,
    mon: (day) => day === 1,
    "7": (day) => day === 0,
    "1,*": () => true,
  };
  const year = Array.from({ length: 365 }, (_, index) => Date.UTC(2027, 0) + index * DAY);
  for (const [day, isDay] of Object.entries(days)) {
    for (const [weekday, isWeekday] of Object.entries(weekdays)) {
      const combine = day[0] === "*" || weekday[0] === "*" ? "every" : "some";
      const expected = year.filter((time) =>
        [isDay(new Date(time).getUTCDate()), isWeekday(new Date(time).getUTCDay())][combine](Boolean),
      );
      const { schedule } = readLine(`0 0 ${day} * ${weekday} run`, false);
      expect([...Calendar.of({ schedule, timeZone: "UTC" }).occurrences(year[0] - 1, year.at(-1))], schedule).toEqual(
        expected,
      );
    }
  }
});
