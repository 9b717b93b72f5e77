// Calls in built code whose path starts at the working directory. A path that comes in a variable is not seen.

/** As esbuild writes it: `name(`, `name2(` or `(0, module.name)(`. */
const callOf = (names: string): string => String.raw`\b(?:${names})(?:Sync)?\d*\)?\(`;

const QUOTE = "[\"'`]";
/** `path.join(` or `path.resolve(`, however it was imported. */
const PATH_CALL = String.raw`(?:\(0, )?(?:[\w$]+\.){0,3}${callOf("join|resolve")}`;
const WORKING_DIRECTORY = String.raw`(?:${QUOTE}\$\{)?(?:\(0, )?(?:[\w$]+\.){0,2}${callOf("cwd")}\)`;
const RELATIVE_PATH = `(?:${PATH_CALL})*(?:${QUOTE}(?![/$])|${WORKING_DIRECTORY})`;

/** A bare name is looked up in PATH, so only a program with a slash in its name is relative. */
const RELATIVE_PROGRAM = String.raw`${QUOTE}[\w.-]+/|(?=${PATH_CALL}|${WORKING_DIRECTORY})${RELATIVE_PATH}`;
const RELATIVE_ARGUMENT = String.raw`.{0,200}?(?:${QUOTE}|[ =<])\.\.?/`;

export const RELATIVE_FILE = new RegExp(callOf("readFile|readdir|createReadStream") + RELATIVE_PATH);
export const RELATIVE_SCRIPT = new RegExp(callOf("Worker|fork") + RELATIVE_PATH);
export const RELATIVE_COMMAND = new RegExp(
  `${callOf("exec|execFile|execa|spawn")}(?:${RELATIVE_PROGRAM}|${RELATIVE_ARGUMENT})`,
);
