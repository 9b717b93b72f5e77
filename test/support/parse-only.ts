// Stands in for `cronward` in the manual's samples: the real parser, with no command's action.
import { createProgram } from "../../cli/program.js";

function disarm(command) {
  if (command.commands.length === 0) command.action(() => {});
  command.commands.forEach(disarm);
  return command;
}

await disarm(createProgram("cronward")).parseAsync();
