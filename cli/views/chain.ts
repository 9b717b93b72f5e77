// The drawing of a chain: a tree in which each step stands below all of its parents, and hangs from the last of them.
import type { Zone } from "../../core/calendar/zone.js";
import type { ChainView, StepView } from "../../core/chain-view.js";
import { groupBy } from "../../core/group-by.js";
import { describeHoldUp } from "../../core/open-run-view.js";
import { describeDuration } from "../../core/resource/runs.js";
import { someOf, truncate } from "../../core/text.js";
import { withMessageIn } from "../../core/times-in-text.js";
import type { Cell } from "../output.js";
import { verdictCell } from "../verdicts.js";
import { tableOf, type Table } from "./columns.js";
import { runningTime } from "./open-runs.js";

/** In a longer chain, steps that stand side by side and fared alike share a row. */
const STEPS_SHOWN_SINGLY = 10;
const NAMES_IN_A_ROW = 2;
/** `history` has all of it. */
const MESSAGE_LENGTH = 100;

interface Row {
  /** The lines that lead to it. */
  branch: string;
  steps: [StepView, ...StepView[]];
  /** The steps of the row that it hangs from. */
  above: StepView[];
}

export interface ChainLayout {
  /** The job that is described. It has a row of its own. */
  name: string;
  zone: Zone;
  now: number;
}

export function chainTable({ steps }: ChainView, { name, zone, now }: ChainLayout): Table {
  const rows = rowsOf(steps, name);
  const going = new Set(steps.filter(({ open }) => open).map((step) => step.name));
  const ofSingle = (cell: (step: StepView) => Cell) => (row: Row) =>
    row.steps.length === 1 ? cell(row.steps[0]) : undefined;
  return tableOf(rows, [
    { heading: "STEP", cell: (row) => ({ indent: row.branch, text: namesIn(row) }) },
    { heading: "AFTER", cell: conditionOf, isShown: rows.some(conditionOf) },
    { heading: "VERDICT", cell: ({ steps: [step] }) => fateOf(step) },
    {
      heading: "DURATION",
      cell: ofSingle(({ open, run }) => (open ? runningTime(open, now) : run && describeDuration(run))),
    },
    { heading: "MESSAGE", cell: ofSingle((step) => messageOf(step, going, zone)) },
  ]);
}

function rowsOf(steps: StepView[], described: string): Row[] {
  const inOrder = steps.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const links = inOrder.flatMap((step) => step.after.map((parent) => ({ parent, step })));
  const linksFrom = groupBy(links, ({ parent }) => parent);
  const undrawn = new Set(steps.map(({ name }) => name));
  const isDue = ({ name, after }: StepView): boolean =>
    undrawn.has(name) && !after.some((parent) => undrawn.has(parent));
  const rows: Row[] = [];

  const draw = (row: Row, indent: string): void => {
    rows.push(row);
    for (const { name } of row.steps) undrawn.delete(name);
    const children = new Set(row.steps.flatMap(({ name }) => linksFrom.get(name) ?? []).map(({ step }) => step));
    const due = [...children].filter(isDue);
    const groups = steps.length > STEPS_SHOWN_SINGLY ? groupsOf(due, described) : due.map(alone);
    for (const group of groups) {
      const [branch, below] = group === groups.at(-1) ? ["└─ ", "   "] : ["├─ ", "│  "];
      draw({ branch: indent + branch, steps: group, above: row.steps }, indent + below);
    }
  };
  // The steps of a cycle are never due.
  for (const step of [...inOrder.filter(isDue), ...inOrder]) {
    if (undrawn.has(step.name)) draw({ branch: "", steps: [step], above: [] }, "");
  }
  return rows;
}

const alone = (step: StepView): Row["steps"] => [step];

function groupsOf(siblings: StepView[], described: string): Row["steps"][] {
  const alike = groupBy(siblings, (step) => JSON.stringify([step.name === described, fateOf(step), step.runIf]));
  return [...alike.values()].flatMap((group) => (group.length > NAMES_IN_A_ROW + 1 ? [group] : group.map(alone)));
}

function namesIn({ steps }: Row): string {
  const names = steps.slice(0, NAMES_IN_A_ROW).map(({ name }) => name);
  return steps.length === 1 ? names.join() : `${names.join(", ")} and ${steps.length - names.length} more`;
}

/** What the lines of the tree do not tell. */
function conditionOf({ steps, above }: Row): string | undefined {
  const [{ after, runIf = "Succeeded" }] = steps;
  const isDrawn = steps.length > 1 || after.join() === above.map(({ name }) => name).join();
  const parts = [!isDrawn && after.join(", "), runIf !== "Succeeded" && `if ${runIf}`];
  return parts.filter(Boolean).join(" ") || undefined;
}

function fateOf({ open, run }: StepView): Cell {
  if (!open) return verdictCell(run?.verdict, run?.reason, run?.reason);
  return open.waiting ? `${open.state} (${open.waiting.reason})` : open.state;
}

function messageOf({ after, open, run }: StepView, going: Set<string>, zone: Zone): string | undefined {
  const awaited = open?.waiting?.reason === "Upstream" ? after.filter((parent) => going.has(parent)) : [];
  if (awaited.length > 0) return `It waits for ${someOf(awaited)}.`;
  const message = open ? (open.waiting?.message ?? describeHoldUp(open)) : run && withMessageIn(zone, run).message;
  return message && truncate(message, MESSAGE_LENGTH);
}
