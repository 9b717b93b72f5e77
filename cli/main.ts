import { CommanderError } from "commander";
import { explain } from "./explain.js";
import { createProgram } from "./program.js";

const USAGE_EXIT_CODE = 2;

// `cronward list | head` closes the pipe, and that is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : USAGE_EXIT_CODE;
    } else {
      process.stderr.write(`cronward: ${explain(error)}\n`);
      process.exitCode = 1;
    }
  });
