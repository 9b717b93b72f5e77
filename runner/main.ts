import { parseArguments, USAGE } from "./arguments.js";
import { EXIT_CODE } from "./outcome.js";
import { exitWhenFlushed, watchStandardStreams } from "./standard-streams.js";
import { supervise } from "./supervise.js";

/** Each kind of run loads only its own modules: every run pays for the start. */
async function main(args: string[]): Promise<number> {
  const request = parseArguments(args);
  switch (request.kind) {
    case "help":
      process.stdout.write(USAGE);
      return 0;
    case "invalid":
      process.stderr.write(`run-job: ${request.problem}\n\n${USAGE}`);
      return EXIT_CODE.usage;
    case "job":
      return (await import("./job/run.js")).runNamedJob(request.job);
    case "execute":
      return (await import("./job/in-child.js")).executeForParent(request.job);
    case "describe":
      return (await import("./jobs-file/describe.js")).describeForParent(request.jobsFile);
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

watchStandardStreams();
void main(process.argv.slice(2)).then(exitWhenFlushed);
