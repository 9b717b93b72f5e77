/** Writes one JSON line to standard error, which leaves standard output to the job. */
export function log(level: "info" | "warn" | "error", msg: string, fields: object = {}): void {
  const entry = { level, time: new Date().toISOString(), channel: "scheduling", msg, ...fields };
  process.stderr.write(`${JSON.stringify(entry)}\n`);
}
