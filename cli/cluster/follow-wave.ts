// Sees through the runs that a user has asked for, and all that they carry on to. One log is shown at a time.
import { Relatives } from "../../core/relatives.js";
import { InputError } from "../../core/errors.js";
import { plainLine } from "../../core/plain-text.js";
import { describeEnd } from "../../core/resource/runs.js";
import type { Run } from "../../core/resource/status.js";
import { tell } from "../output.js";
import { exitCodeOf, exitCodeOfStep } from "../verdicts.js";
import type { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { followRun } from "./follow-run.js";
import { waitFor } from "./poll.js";
import { WaveProgress, type FirstRun, type StepProgress } from "./wave-progress.js";

type Due = Exclude<StepProgress, { is: "waiting" }>;

const WITHOUT_RUN = {
  passed: { words: "It has succeeded for that time, and is not run again.", exitCode: 0 },
  deleted: { words: "The job was deleted before its verdict was seen.", exitCode: 1 },
  forgotten: { words: "Its verdict is not in its history, so it is not known to have succeeded.", exitCode: 1 },
};

/** The command ends as the first step did that failed. */
export async function followWaves(cluster: Cluster, waves: FirstRun[]): Promise<void> {
  const progress = new WaveProgress(waves);
  const commentaries = new Map<string, Commentary>();
  const nextDue = async (): Promise<Due | "over" | undefined> => {
    const step = progress.next(new Relatives(await cluster.scheduledJobs(cluster.namespace)));
    if (step?.is !== "waiting") return step ?? "over";
    if (step.open?.awaitsParents) return undefined;
    const { name } = step.job.metadata;
    const jobName = step.open?.jobName;
    const commentary = commentaries.get(jobName ?? name) ?? new Commentary(cluster, jobName, name);
    commentaries.set(jobName ?? name, commentary);
    await commentary.update(step.job);
    return undefined;
  };
  for (;;) {
    const step = await waitFor("the next step", Infinity, nextDue);
    if (!step || step === "over") return;
    const isFirst = waves.some(({ job }) => job.metadata.uid === step.job.metadata.uid);
    const { words, exitCode } = await seeThrough(cluster, step, isFirst ? exitCodeOf : exitCodeOfStep);
    tell(plainLine(`${step.job.metadata.name}: ${words}`));
    process.exitCode ||= exitCode;
  }
}

async function seeThrough(
  cluster: Cluster,
  step: Due,
  codeOf: (run: Run) => number,
): Promise<{ words: string; exitCode: number }> {
  if (step.is !== "running" && step.is !== "ended") return WITHOUT_RUN[step.is];
  const { name } = step.job.metadata;
  let run = step.is === "ended" ? step.run : undefined;
  const jobName = step.is === "running" ? step.open.jobName : run?.startTime && run.jobName;
  if (jobName) {
    tell(`${name}: Started. Its Job is ${jobName}.`);
    try {
      run = await followRun(cluster, step.job, jobName, new Commentary(cluster, jobName, name));
    } catch (error) {
      // The job or its verdict has gone meanwhile. The other steps go on.
      if (!(error instanceof InputError)) throw error;
      tell(plainLine(error.message));
    }
  }
  return run ? { words: describeEnd(run), exitCode: codeOf(run) } : WITHOUT_RUN.forgotten;
}
