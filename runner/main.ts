import { attempt } from "../core/errors.js";
import { plainText } from "../core/plain-text.js";
import { parseArguments, USAGE, type RunRequest } from "./arguments.js";
import { log } from "./log.js";
import { EXIT_CODE, refusal } from "./outcome.js";
import { exportScheduledTime } from "./scheduled-time.js";
import { exitWhenFlushed, makeStandardStreamsBlock, writeToStderr } from "./standard-streams.js";
import { refuseRun, supervise } from "./supervise.js";

/** Each kind of run loads only its own modules: every run pays for the start. */
async function main(args: string[]): Promise<number> {
  const request = parseArguments(args);
  switch (request.kind) {
    case "help":
      process.stdout.write(USAGE);
      return 0;
    case "invalid":
      writeToStderr(`run-job: ${plainText(request.problem)}\n\n${USAGE}`);
      return EXIT_CODE.usage;
    case "execute":
      return (await import("./job/in-child.js")).executeForParent(request.job);
    case "describe":
      return (await import("./jobs-file/describe.js")).describeForParent(request.jobsFile);
    case "sweep":
      (await import("./job/processes.js")).sweep(request.mark, request.session);
      return 0;
    default:
      return run(request);
  }
}

async function run(request: RunRequest): Promise<number> {
  const problem = attempt(() => exportScheduledTime(request.scheduledTime));
  if (problem) return refuseRun(refusal(problem));

  switch (request.kind) {
    case "job":
      return (await import("./job/run.js")).runNamedJob(request.job);
    case "command": {
      const { runCommand } = await import("./command.js");
      // The arguments stay out of the log: the kubelet may have expanded a Secret into them.
      return supervise({ command: request.program }, () => runCommand(request.program, request.args));
    }
    case "http": {
      const { runHttpJob } = await import("./http-job.js");
      return supervise({ job: request.kind }, () => runHttpJob(request.payload));
    }
  }
}

makeStandardStreamsBlock((stream, { message }) => log("warn", "Output is being lost", { stream, error: message }));
void main(process.argv.slice(2)).then(exitWhenFlushed);
