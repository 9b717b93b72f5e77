// Times in the browser's zone, which the server does not know.
const DATE = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});

export function showTime(time: string): string {
  return DATE.format(Date.parse(time));
}

/** The sentence about a pause or a silence. */
export function withLocalEnd({ inWords, until }: { inWords: string; until?: string }): string {
  return until ? inWords.replace(until, showTime(until)) : inWords;
}
