// `next -f`: when the jobs of some files run, and when and why they do not.
import { inWords } from "../../core/calendar/describe.js";
import { usesH } from "../../core/calendar/spread.js";
import { counted } from "../../core/counted.js";
import { isObserved } from "../../core/observing.js";
import type { Agenda } from "../../core/policy/agenda/agenda.js";
import { parentsOf } from "../../core/policy/chain/shape.js";
import { formatTime } from "../../core/time.js";
import { instantOf } from "../../core/written-time.js";
import { checkCount, notesOn, printNotes, TIME_HEADINGS, timeCellsIn, type NextOptions } from "../next.js";
import { print, printData, printTable } from "../output.js";
import { LONGEST_GAP_YEARS, outlookOf, type Entry, type Outlook } from "./outlook.js";
import { readJobs, type PreviewedJob } from "./read.js";

type Preview = PreviewedJob & Outlook & { start: number };

const RUN_IF = { Succeeded: "succeeded", Failed: "failed", Finished: "finished" };

export async function preview(files: string[], { after, count, namespace, output }: NextOptions): Promise<void> {
  checkCount(count);
  const previews = (await readJobs(files, namespace)).map((job): Preview => {
    const { agenda } = job;
    const start = after ? instantOf(after, agenda.calendar.zone) : Date.now();
    // By the time of --after, the job may have moved occurrences across it. One that is applied now has not.
    return { ...job, start, ...outlookOf(agenda, start, count, after && agenda.movesBy(start)) };
  });
  if (output) return printData(previews.map(asData), output);

  const showsNamespace = new Set(previews.map(({ namespace }) => namespace)).size > 1;
  for (const [index, job] of previews.entries()) {
    if (index > 0) print("");
    print(`${showsNamespace ? `${job.namespace}/` : ""}${job.name}: ${headlineOf(job)}`);
    printEntries(job);
    printNotes(remarksOn(job, count));
  }
}

function headlineOf({ name, namespace, spec, head, agenda: { calendar } }: Preview): string {
  if (isObserved({ spec }))
    return `It observes its CronJob, which has the schedule. See: cronward describe ${name} -n ${namespace}`;
  if (head === undefined) return `${inWords(calendar)} (${calendar.zone.name})`;
  const parents = parentsOf(spec);
  const { runIf = "Succeeded" } = spec;
  const ofSeveral = runIf === "Failed" ? "one has" : "all have";
  const who = parents.length === 1 ? "it has" : ofSeveral;
  return `After ${parents.join(", ")}, if ${who} ${RUN_IF[runIf]}. It has the occurrences of ${head}.`;
}

function printEntries({ agenda, entries }: Preview): void {
  if (entries.length === 0) return;
  const cellsOf = timeCellsIn(agenda.calendar.zone);
  print("");
  printTable(
    [...TIME_HEADINGS, "WHAT HAPPENS"],
    entries.map((entry) => [...cellsOf(entry.time), fateOf(entry, agenda)]),
  );
}

function fateOf({ movedFrom, outcome, count, last, isMixed }: Entry, agenda: Agenda): string {
  const { show } = agenda.calendar.zone;
  if (!outcome)
    return movedFrom === undefined
      ? "Runs"
      : `Runs, moved from ${show(movedFrom)}. That falls ${agenda.exceptionAt(movedFrom)}.`;
  const verdict = `${outcome.verdict} (${outcome.reason})`;
  if (count === 1) return `${verdict}. ${outcome.message}`;
  const others = `${counted(count - 1, "more", "more")} up to ${show(last)}`;
  return isMixed
    ? `${verdict}. ${outcome.message} Nor is there a run for ${others}, with other causes.`
    : `${verdict}, with ${others}. ${outcome.message}`;
}

function remarksOn({ spec, namespace, agenda, entries, later, isCutShort, start }: Preview, count: number): string[] {
  const { calendar, terms } = agenda;
  const { show } = calendar.zone;
  const hasEnd = Number.isFinite(terms.notAfter);
  const runs = entries.filter(({ outcome }) => !outcome).length;
  const ending = runs < count && !isCutShort ? `, and has no ${runs > 0 ? "further " : ""}run before that` : "";
  const remarks = [
    later && `The next exception is at ${show(later.time)}: ${fateOf(later, agenda)}`,
    isCutShort && `It does not run for over ${LONGEST_GAP_YEARS} years. Go on from there with --after.`,
    !agenda.hasBegun(start) && `It begins at ${show(terms.notBefore)}.`,
    hasEnd &&
      (agenda.hasEnded(start)
        ? `It ended at ${show(terms.notAfter)}.`
        : `It ends at ${show(terms.notAfter)}${ending}.`),
    spec.suspend && "It has suspend: true, so nothing runs until that is removed.",
    usesH(spec.schedule ?? "") && `H is that of the namespace ${namespace}.`,
  ];
  return [...remarks.filter((remark) => typeof remark === "string"), ...(runs > 0 ? notesOn(calendar, start) : [])];
}

function asData({ name, namespace, spec, head, agenda, entries, later }: Preview): object {
  if (isObserved({ spec })) return { name, namespace, observe: true };
  if (head !== undefined) return { name, namespace, after: parentsOf(spec), runIf: spec.runIf ?? "Succeeded", head };
  const timeOf = (time?: number): string | undefined =>
    time !== undefined && Number.isFinite(time) ? formatTime(time) : undefined;
  const occurrenceOf = ({ time, movedFrom, outcome, count, last }: Entry): object => ({
    time: timeOf(time),
    ...(movedFrom !== undefined && {
      movedFrom: timeOf(movedFrom),
      message: `It fell ${agenda.exceptionAt(movedFrom)}.`,
    }),
    ...outcome,
    ...(count > 1 && { count, last: timeOf(last) }),
  });
  return {
    name,
    namespace,
    timeZone: agenda.calendar.zone.name,
    suspend: spec.suspend || undefined,
    notBefore: timeOf(agenda.terms.notBefore),
    notAfter: timeOf(agenda.terms.notAfter),
    occurrences: entries.map(occurrenceOf),
    nextException: later && occurrenceOf(later),
  };
}
