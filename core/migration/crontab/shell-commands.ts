// A rough reading of a shell command, good for warnings and precautions. Unlike a real parser it takes any text, since a % may
// have cut the command short.
import { isShell } from "../../shells.js";

export interface SimpleCommand {
  /** The program, after any wrappers such as nice or flock. All are without their folders. */
  programs: string[];
  /** The path that is run: the program's, or that of the script which it interprets. */
  executable: string;
  args: string[];
  reads: string[];
  writes: string[];
  /** What puts it in the background. Dash reads `&>` as `&` and then `>`. */
  background?: "&" | "&>";
  /** Another shell than the line's own starts it. */
  isNested: boolean;
}

/** These run the rest of their arguments. */
export const WRAPPERS =
  /^(if|then|else|elif|do|while|until|!|\{|exec|command|time|env|nice|ionice|chrt|taskset|nohup|setsid|timeout|xargs|chronic|cronic|systemd-cat|flock|lockrun|setlock|run-one|sudo|doas|su|runuser|gosu)$/;

export function isInterpreter(name: string): boolean {
  return isShell(name) || /^((python|php|perl|ruby)[\d.]*|node|java|Rscript)$/.test(name);
}

/** To these, `&>` redirects both outputs. Any other may be dash. */
const KNOWS_DOUBLE_REDIRECTION = /(^|\/)(ba|z)sh$/;

/** Wrappers' options that take a value, and those wrappers whose first argument is not yet the program. */
const TAKES_VALUE = /^(sudo|doas|runuser|env) -[ug]$|^flock -[wE]$|^timeout -[sk]$|^systemd-cat -[tp]$|^su -s$/;
const TAKES_OPERAND = /^(flock|setlock|su|gosu)$/;

/** What may stand between a wrapper and its program: an option, a variable or a duration. */
const SETTING = /^(-|\w+=|\d[\d.]*[smhd]?$)/;

const SEPARATOR = /&&|\|[|&]?|\$?\(|[;&)`]/;
const REDIRECTION = /[\d&]?>[>&|]?|\d?<+&?/;
const ARITHMETIC = /\$\(\([^()]*\)\)/;
const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\$(?!\()|[^\s;&|<>()`$])+/;
const TOKEN = new RegExp(
  `#.*|(?<redirection>${REDIRECTION.source})|${ARITHMETIC.source}|(?<separator>${SEPARATOR.source})|(?<word>${WORD.source})`,
  "gs",
);

const NESTING_LIMIT = 4;

/** The commands in a line that `shell` reads, with those in `$(…)` and `sh -c '…'`. */
export function commandsIn(text: string, shell: string, depth = 0): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  const scripts: [text: string, shell: string][] = [];
  let background: SimpleCommand["background"];
  let words: string[] = [];
  let reads: string[] = [];
  let writes: string[] = [];
  let parentheses = 0;
  const endCommand = (separator = ""): void => {
    const isNested = depth > 0 || parentheses > 0;
    if (separator === "&") background = "&";
    commands.push({ ...programOf(words), reads, writes, background, isNested });
    words = [];
    reads = [];
    writes = [];
    background = undefined;
    parentheses += Number(separator.endsWith("(")) - Number(separator === ")");
  };

  let redirection: string | undefined;
  for (const { groups: token = {} } of text.matchAll(TOKEN)) {
    if (token.separator) endCommand(token.separator);
    else if (token.word && !redirection && takesScript(words))
      scripts.push([token.word.replace(/^(["'])(.*)\1$/s, "$2"), words.findLast(isShell) ?? shell]);
    else if (token.word) {
      const word = token.word.replace(/["']/g, "");
      if (!redirection) words.push(word);
      else if (/>\|?$/.test(redirection)) writes.push(word);
      else if (/^\d?<$/.test(redirection)) reads.push(word);
      for (const script of substitutionsIn(token.word)) scripts.push([script, shell]);
    }
    redirection = token.redirection;
    if (redirection?.startsWith("&") && !KNOWS_DOUBLE_REDIRECTION.test(shell)) background = "&>";
  }
  endCommand();
  return depth < NESTING_LIMIT
    ? commands.concat(scripts.flatMap((script) => commandsIn(...script, depth + 1)))
    : commands;
}

/** The commands that run within a word's double quotes. */
function substitutionsIn(word: string): string[] {
  return word.replace(/'[^']*'/g, "").match(/(?<=\$\()[^()]*|(?<=`)[^`]*(?=`)/g) ?? [];
}

/** Whether the next word is a command for another shell. */
function takesScript(words: string[]): boolean {
  const startsShell = (word: string): boolean => isShell(word) || /(^|\/)(su|runuser|flock)$/.test(word);
  return /^-[a-z]*c$/.test(words.at(-1) ?? "") && words.slice(-6).some(startsShell);
}

function programOf(words: string[]): Pick<SimpleCommand, "programs" | "executable" | "args"> {
  const programs: string[] = [];
  let expectsOperand = false;
  for (const [index, word] of words.entries()) {
    if (SETTING.test(word) || TAKES_VALUE.test(`${programs.at(-1)} ${words[index - 1]}`)) continue;
    if (expectsOperand) {
      expectsOperand = false;
      continue;
    }
    const name = word.slice(word.lastIndexOf("/") + 1);
    programs.push(name);
    expectsOperand = TAKES_OPERAND.test(name);
    if (WRAPPERS.test(name)) continue;
    const args = words.slice(index + 1);
    return { programs, executable: word, args, ...(isInterpreter(name) && scriptIn(args)) };
  }
  return { programs, executable: "", args: [] };
}

/** An interpreter looks for its script in the working directory, and not on PATH. */
function scriptIn(args: string[]): Pick<SimpleCommand, "executable" | "args"> | undefined {
  const index = args.findIndex((arg) => !SETTING.test(arg));
  const script = args[index];
  // After these comes code, or the name of a module.
  if (script === undefined || /^-[cemr]$/.test(args[index - 1] ?? "")) return undefined;
  return { executable: /^[/~$.]/.test(script) ? script : `./${script}`, args: args.toSpliced(index, 1) };
}
