import { parseArguments, USAGE } from "./arguments.js";
import { runCommand } from "./command.js";
import { EXIT_CODE } from "./outcome.js";
import { supervise } from "./supervise.js";

async function main(args: string[]): Promise<number> {
  const request = parseArguments(args);
  switch (request.kind) {
    case "help":
      process.stdout.write(USAGE);
      return 0;
    case "invalid":
      process.stderr.write(`run-job: ${request.problem}\n\n${USAGE}`);
      return EXIT_CODE.usage;
    case "command":
      // The arguments stay out of the log: the kubelet may have expanded a Secret into them.
      return supervise({ command: request.program }, () => runCommand(request.program, request.args));
    case "http": {
      // Loaded on demand, so that other runs do not pay for the TLS stack.
      const { runHttpJob } = await import("./http-job.js");
      return supervise({ job: request.kind }, () => runHttpJob(request.payload));
    }
  }
}

// A reader of the log that has gone away must not cost the run its supervisor.
process.stderr.on("error", () => {});

void main(process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});
