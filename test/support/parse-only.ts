// Stands in for `cronward` in the manual's samples: the real parser, with no command's action.
import { commandFirst } from "../../cli/command-first.js";
import { createProgram } from "../../cli/program.js";

function disarm(command) {
  if (command.commands.length === 0) command.action(() => {});
  command.commands.forEach(disarm);
  return command;
}

const program = disarm(createProgram("cronward"));
program.parse(commandFirst(program, process.argv.slice(2)), { from: "user" });
