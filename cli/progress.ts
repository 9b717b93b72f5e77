import spinner, { type Spinner } from "yocto-spinner";
import { plainLine } from "../core/plain-text.js";

const shown = new Set<Spinner>();

/** Says what is going on while work lasts, on a terminal only. The work can change the words. */
export async function withProgress<T>(text: string, work: (say: (text: string) => void) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work(() => {});
  const progress = spinner({ text: plainLine(text) }).start();
  shown.add(progress);
  try {
    return await work((text) => (progress.text = plainLine(text)));
  } finally {
    shown.delete(progress);
    progress.stop();
  }
}

/** For work that writes to the terminal itself, where progress would overwrite it. */
export async function withoutProgress<T>(work: () => Promise<T>): Promise<T> {
  for (const progress of shown) progress.stop();
  try {
    return await work();
  } finally {
    for (const progress of shown) progress.start();
  }
}

const NOTICEABLE_MS = 3000;

/** Without a terminal there is no progress. The function that this returns tells once of a wait that grows long. */
export function noticeOfWait(): (text: string) => void {
  let dueAt = process.stderr.isTTY ? Infinity : performance.now() + NOTICEABLE_MS;
  return (text) => {
    if (performance.now() < dueAt) return;
    dueAt = Infinity;
    process.stderr.write(`${plainLine(text)}\n`);
  };
}
