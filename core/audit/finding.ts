// What an audit can find.

/** The worst first. Only a serious finding fails the audit. */
export const LEVELS = ["serious", "warning", "note"] as const;
export type Level = (typeof LEVELS)[number];

/** Each rule's heading. Within a level, findings come in this order. */
export const RULES = {
  stuck: "A Job is stuck",
  "no-recent-success": "No success since runs were due",
  overrun: "A running Job holds up the schedule",
  refused: "Kubernetes refuses it",
  "never-fires": "It never fires",
  "short-deadline": "Its deadline is too short to meet",
  "clock-change": "Runs are lost or doubled when the clocks change",
  "unknown-field": "A field has no effect",
  outdated: "Kubernetes has dropped this way of writing it",
  "surprising-schedule": "The schedule may not mean what it seems to",
  "forbid-without-timeout": "One run that hangs would stop all later ones",
  "logs-discarded": "Logs are thrown away",
  "pile-up": "Many start in the same minute",
  suspended: "It is suspended",
} as const;
export type Rule = keyof typeof RULES;

export interface Finding {
  level: Level;
  rule: Rule;
  message: string;
  fix: string;
}

export function worstFirst(a: Finding, b: Finding): number {
  const rules = Object.keys(RULES);
  return LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level) || rules.indexOf(a.rule) - rules.indexOf(b.rule);
}
