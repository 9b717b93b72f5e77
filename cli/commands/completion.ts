import { Argument, type Command } from "commander";
import { examples } from "../options.js";

export function addCompletionCommands(program: Command): void {
  program
    .command("completion")
    .description("print the script that completes commands, flags and job names")
    .addArgument(new Argument("<shell>", "your shell").choices(["bash", "zsh"]))
    .addHelpText("after", examples("source <(cronward completion bash)", "source <(cronward completion zsh)"))
    .action(async (shell: "bash" | "zsh") => {
      process.stdout.write((await import("../completion/scripts.js")).SCRIPTS[shell]);
    });

  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action(async (words: string[]) => {
      const candidates = await (await import("../completion/candidates.js")).candidatesFor(program, words);
      // A silent proxy, or what a plugin has left running, must not keep the shell waiting.
      process.stdout.write(candidates.map((candidate) => `${candidate}\n`).join(""), () => process.exit());
    });
}
