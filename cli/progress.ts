import spinner from "yocto-spinner";

/** Says what is going on while work lasts, on a terminal only. The work can change the words. */
export async function withProgress<T>(text: string, work: (say: (text: string) => void) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work(() => {});
  const progress = spinner({ text }).start();
  try {
    return await work((text) => (progress.text = text));
  } finally {
    progress.stop();
  }
}
