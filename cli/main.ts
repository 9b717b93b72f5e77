import { basename } from "node:path";
import { CommanderError, type Command } from "commander";
import { plainText } from "../core/plain-text.js";
import { commandFirst } from "./command-first.js";
import { explain } from "./explain.js";
import { createProgram } from "./program.js";

const USAGE_EXIT_CODE = 2;

const isClosedPipe = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === "EPIPE";

// `cronward apply | head` closes the pipe. That is no error. A full disk is, but neither is a reason to stop halfway.
for (const stream of [process.stdout, process.stderr]) {
  let isReported = false;
  stream.on("error", (error: Error) => {
    if (isClosedPipe(error) || isReported) return;
    isReported = true;
    process.once("exit", (code) => (process.exitCode = code || 1));
    if (stream === process.stdout) process.stderr.write(`cronward: Some output is lost: ${error.message}\n`);
  });
}

/** A complaint about the usage quotes what was typed. */
function withPlainErrors(command: Command): Command {
  command.commands.forEach(withPlainErrors);
  return command.configureOutput({ outputError: (message, write) => write(plainText(message)) });
}

// kubectl finds a plugin, and its completion, by these names.
const calledAs = basename(process.argv[1] ?? "");
const args = process.argv.slice(2);
const program = withPlainErrors(createProgram(calledAs === "kubectl-cronward" ? "kubectl cronward" : "cronward"));
const words = calledAs === "kubectl_complete-cronward" ? ["__complete", "--", ...args] : commandFirst(program, args);
program.parseAsync(words, { from: "user" }).catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : USAGE_EXIT_CODE;
  } else if (!isClosedPipe(error)) {
    process.stderr.write(`cronward: ${plainText(explain(error))}\n`);
    process.exitCode = 1;
  }
});
