// An audit's result, as data and for people.
import { LEVELS, RULES, type Finding, type Level } from "../../core/audit/finding.js";
import { counted } from "../../core/counted.js";
import { groupBy } from "../../core/group-by.js";
import { plainLine } from "../../core/plain-text.js";
import { keyOf } from "../../kube/resources.js";
import { print } from "../output.js";

export interface ReportedFinding extends Finding {
  namespace?: string;
  name: string;
  /** `file:line` */
  source?: string;
}

export interface Report {
  time: string;
  audited: number;
  managed: number;
  findings: ReportedFinding[];
  errors: string[];
  limits: string[];
}

const COLORS = { serious: "red", warning: "yellow", note: "dim" } as const;
const NOUNS = { serious: "serious finding", warning: "warning", note: "note" };
/** How many names, and how many different findings, a rule shows. What fails the audit is never cut. */
const SHOWN = { serious: Infinity, warning: 8, note: 4 };

export function printFindings(findings: ReportedFinding[]): void {
  for (const ofRule of groupBy(findings, ({ level, rule }) => `${level} ${rule}`).values()) {
    const [{ level, rule, fix: firstFix }] = ofRule;
    print({ text: `${level.toUpperCase()}: `, color: COLORS[level] }, RULES[rule], {
      text: ` [${rule}]`,
      color: "dim",
    });
    const alike = [...groupBy(ofRule, ({ message, fix }) => `${message} ${fix}`).values()];
    const sharesFix = alike.length > 1 && ofRule.every(({ fix }) => fix === firstFix);
    for (const group of alike.slice(0, SHOWN[level])) {
      print(`  ${namesOf(group, level)}`);
      print(`    ${plainLine(group[0].message)}`);
      if (!sharesFix) print(`    Fix: ${plainLine(group[0].fix)}`);
    }
    const rest = alike.slice(SHOWN[level]).flat().length;
    if (rest > 0) print(`  and ${rest} more`);
    if (sharesFix) print(`  Fix: ${plainLine(firstFix)}`);
    print();
  }
}

function namesOf(findings: ReportedFinding[], level: Level): string {
  const names = findings.slice(0, SHOWN[level]).map((finding) => {
    return plainLine(finding.source ? `${keyOf(finding)} (${finding.source})` : keyOf(finding));
  });
  const rest = findings.length - names.length;
  return names.join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export function summaryOf({ audited, managed, findings }: Report): string {
  const counts = LEVELS.flatMap((level) => {
    const { length } = findings.filter((finding) => finding.level === level);
    return length > 0 ? counted(length, NOUNS[level]) : [];
  });
  const sentences = [
    audited > 0 && `Audited ${counted(audited, "CronJob")}: ${counts.join(", ") || "nothing found"}.`,
    managed > 0 && `Passed over ${counted(managed, "CronJob")} that cronward manages.`,
    findings.length > SHOWN.note && "-o json lists every finding.",
  ];
  return sentences.filter(Boolean).join(" ");
}
