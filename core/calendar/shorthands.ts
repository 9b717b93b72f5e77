const EVERY = {
  everyMinute: "* * * * *",
  everyFiveMinutes: "*/5 * * * *",
  everyTenMinutes: "*/10 * * * *",
  everyFifteenMinutes: "*/15 * * * *",
  everyHalfHour: "*/30 * * * *",
  everyHour: "0 * * * *",
} as const;

const MACROS = {
  "@yearly": "0 0 1 1 *",
  "@annually": "0 0 1 1 *",
  "@monthly": "0 0 1 * *",
  "@weekly": "0 0 * * 0",
  "@daily": "0 0 * * *",
  "@midnight": "0 0 * * *",
  "@hourly": "0 * * * *",
} as const;

export const SHORTHANDS: Readonly<Record<string, string>> = { ...MACROS, ...EVERY };

/** The five fields that a name stands for, in any letter case. */
export function expandShorthand(text: string): string | undefined {
  return Object.entries(SHORTHANDS).find(([name]) => name.toLowerCase() === text.toLowerCase())?.[1];
}
