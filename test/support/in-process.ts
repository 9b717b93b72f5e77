import { Readable } from "node:stream";
import { vi } from "vitest";
import { createProgram } from "../../cli/program.js";

/**
 * Runs a command of the CLI in this process, which is much faster than a program. It takes over the standard streams,
 * so tests that use it cannot be concurrent. A command that throws has that `error`, and the code 1.
 */
export async function cronwardInProcess(args: string[], { input = "" } = {}) {
  const chunks = { stdout: [], stderr: [] };
  const spies = [
    vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([Buffer.from(input)])),
    ...["stdout", "stderr"].map((stream) =>
      vi.spyOn(process[stream], "write").mockImplementation((chunk) => chunks[stream].push(Buffer.from(chunk)) > 0),
    ),
  ];
  let error: string | undefined;
  try {
    await createProgram("cronward").parseAsync(args, { from: "user" });
  } catch (thrown) {
    error = thrown.message;
  }
  const code = error === undefined ? (process.exitCode ?? 0) : 1;
  process.exitCode = undefined;
  for (const spy of spies) spy.mockRestore();
  const bytes = Buffer.concat(chunks.stdout);
  return { code, error, bytes, stdout: String(bytes), stderr: String(Buffer.concat(chunks.stderr)) };
}
