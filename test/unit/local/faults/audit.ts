// Compares what the jobs themselves wrote with the verdicts, the logs and the mailbox.
import { expect } from "vitest";
import { formatTime, MINUTE } from "../../../../core/time.js";
import type { Server } from "./server.js";

export async function audit({ project, first, last, leapt, hit, smtp }: Server) {
  const noted = (word: string) =>
    project.notes.filter((note) => note.startsWith(word)).map((note) => note.split(" ")[1]);
  const [begun, ended] = [noted("begin"), noted("end")];
  expect(
    begun.filter((id, index) => begun.indexOf(id) !== index),
    "runs that began twice",
  ).toEqual([]);
  expect(noted("overlap"), "runs that overlapped under one lock").toEqual([]);

  const jobs = JSON.parse((await project.local("list", "-o", "json")).stdout);
  const history = JSON.parse((await project.local("history", "-o", "json")).stdout);
  expect(
    history.map(({ jobName }) => jobName),
    "a verdict for each run",
  ).toEqual(expect.arrayContaining(begun));
  const reruns = history.filter(({ trigger }) => trigger === "Rerun");
  expect(reruns, "one verdict for the rerun").toMatchObject([{ verdict: "Succeeded" }]);

  for (const { name, schedule } of jobs) {
    const runs = history.filter((run) => run.name === name && run.trigger !== "Rerun");
    const step = Number(/^\*\/(\d)/.exec(schedule)?.[1] ?? 1) * MINUTE;
    const due = [];
    for (let time = Math.ceil(first / step) * step; time <= last; time += step) due.push(time);
    expect(
      runs.reduce((sum, { count = 1 }) => sum + count, 0),
      `one verdict for each occurrence of ${name}`,
    ).toBe(due.length);

    // Only a leap of the clock may cost an occurrence, and with catchUp: All not even that.
    const owed = due.filter((time) => name === "billing" || !leapt.includes(time)).map(formatTime);
    const started = runs.filter(({ jobName }) => jobName).map(({ scheduledTime }) => scheduledTime);
    expect(started, `the runs of ${name}`).toEqual(expect.arrayContaining(owed));
  }

  for (const { name, schedule, runs } of jobs) {
    const fails = schedule.startsWith("*/3") && name !== "report";
    for (const { jobName: id, verdict, reason, exitCode } of runs.filter(({ jobName }) => jobName)) {
      const isTrue = ended.includes(id) && (fails ? verdict === "Failed" && exitCode === 3 : verdict === "Succeeded");
      const wasCutShort = hit.has(id) && (verdict === "Unknown" || verdict === "Failed");
      expect(isTrue || wasCutShort || reason === "Stopped", `${id} is ${verdict}`).toBe(true);
    }
    const latest = runs.find(({ jobName }) => jobName).jobName;
    expect((await project.local("logs", name)).stdout).toContain(`"runId":"${latest}"`);
  }

  // A kill between sending and storing repeats a mail, with its Message-ID.
  const mailed = [...new Map(smtp.mails.map(({ messageId, subject }) => [messageId, subject])).values()];
  const mailedRuns = mailed.reduce((sum, subject) => sum + Number(/(\d+) runs/.exec(subject)?.[1] ?? 1), 0);
  const failures = history.filter(
    ({ verdict, reason }) => verdict !== "Succeeded" && verdict !== "Skipped" && reason !== "Stopped",
  );
  expect(mailedRuns, "a mail for each failure").toBe(failures.reduce((sum, { count = 1 }) => sum + count, 0));
  return history;
}
