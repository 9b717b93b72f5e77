/** Exits whatever handles a job has left open, but not before a slow reader has got all of the output. */
export async function exitWhenFlushed(exitCode: number): Promise<never> {
  for (const stream of [process.stdout, process.stderr]) {
    if (stream.writableLength > 0) await new Promise((resolve) => stream.on("error", resolve).write("", resolve));
  }
  process.exit(exitCode);
}
