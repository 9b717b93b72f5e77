// Judges what the archive holds at the end, and what the statuses said of it on the way.
import type { Journal, Json, Trouble } from "../../journal.js";
import { MINUTE, timeOfDay } from "../../time.js";
import { IN_FLIGHT_MS, type Violation } from "../facts.js";
import { hasEachAction } from "./actions.js";
import { Life, owedIn } from "./life.js";
import { hasEachLog } from "./logs.js";
import { hasEachVerdict } from "./verdicts.js";

const BUFFER = 100;
/** The longest backoff from a node that gives no log, and a minute more. */
const CATCHING_UP_MS = 2 * MINUTE;

const CHECKS = [followsTheChart, hasEachVerdict, hasEachAction, hasEachLog, fillsItsBuffer, showsFailures, catchesUp];

export function judgeArchive(journal: Journal): Violation[] {
  if (!journal.all("archiveSwitch").at(-1)?.isOn) return [];
  return journal
    .all("change")
    .filter(({ action }) => action === "create scheduledjobs")
    .map((creation) => new Life(journal, creation))
    .flatMap((life) => CHECKS.flatMap((check) => [...check(life)]));
}

/** The other checks take it from the status whether there was an archive. */
function* followsTheChart({ name, writes, journal, deletedAt }: Life): Generator<Violation> {
  const atRest = deletedAt === Infinity ? [{ time: journal.now, status: writes.at(-1)?.status }] : [];
  for (const { time, status } of [...writes, ...atRest]) {
    const { isOn = false, time: since = 0 } = journal.all("archiveSwitch").findLast((turn) => turn.time <= time) ?? {};
    if (isOn !== Boolean(status?.archive) && time > since + IN_FLIGHT_MS)
      yield { kind: "archive: the status does not follow the chart", detail: `${name} at ${timeOfDay(time)}` };
  }
}

function* fillsItsBuffer({ name, writes }: Life): Generator<Violation> {
  const overflowIn = (status: Json) => owedIn(status).find(({ gap }) => gap?.cause === "Overflow")?.gap;
  for (const { time, before, status } of writes) {
    for (const [kind, field] of Object.entries({ verdicts: "run", actions: "action" })) {
      const hasGrown = overflowIn(status)?.[kind] > (overflowIn(before)?.[kind] ?? 0);
      if (hasGrown && owedIn(status).filter((entry) => entry[field]).length < BUFFER)
        yield { kind: "archive: a gap while there was room", detail: `${name} at ${timeOfDay(time)}` };
    }
  }
}

function* showsFailures(life: Life): Generator<Violation> {
  const { journal, name, uid, writes, deletedAt } = life;
  const lasts = (time: number, faults: string[]) =>
    journal.archiveTroubles.some(
      ({ target, job = name, from, to }) =>
        faults.includes(target) && job === name && from <= time && time + MINUTE < to,
    );
  const failsAll = ["down", "hanging", "lostAnswers", "refusal"];
  // A full disk refuses only logs, so without a log to write nothing tells whether it is still full.
  // The wait for a node about doubles, so it may outlast the node's trouble by as long again.
  const hasLogsAt = (time: number) =>
    !journal.archiveTroubles.some(
      ({ target, from, to }) => target === "podLogs" && from <= time && time < to + (to - from) + IN_FLIGHT_MS,
    );
  const owesMore = ({ before, status }: Json) => owedIn(status).length > owedIn(before).length;
  const failures = [
    ...writes.filter((write) => owesMore(write) && lasts(write.time, failsAll)),
    ...journal
      .all("archiveWrite")
      .filter(({ job, error }) => job.uid === uid && error?.includes("disk"))
      .filter(({ time }) => lasts(time, ["fullDisk"]) && hasLogsAt(time + MINUTE)),
  ];
  const unshown = failures.find(({ time }) => {
    const [status, due] = [life.statusAt(time + MINUTE), time + MINUTE];
    const isStillOwed = owedIn(status).some((entry) => Date.parse(entry.time) <= time);
    return isStillOwed && !status.archive.error && due < deletedAt && life.wasCalm(time, due);
  });
  if (unshown) yield { kind: "archive: a failure does not show", detail: `${name} at ${timeOfDay(unshown.time)}` };
}

/** Soon after each write and each trouble, no error shows and nothing of that time is owed. */
function* catchesUp(life: Life): Generator<Violation> {
  const { journal, name, writes, deletedAt } = life;
  const isFine = (from: number, to: number, isMeant: (trouble: Trouble) => boolean = () => true) =>
    to < Math.min(deletedAt, journal.now) &&
    life.wasCalm(from, to) &&
    !journal.archiveTroubles.some((trouble) => trouble.from <= to && trouble.to > from && isMeant(trouble));
  const times = [...writes.map(({ time }) => time), ...journal.archiveTroubles.map(({ to }) => to)];
  const erring = times.find(
    (time) =>
      life.statusAt(time + MINUTE)?.archive?.error && isFine(time, time + MINUTE, ({ target }) => target !== "podLogs"),
  );
  if (erring) yield { kind: "archive: an error outlasts its cause", detail: `${name} from ${timeOfDay(erring)}` };
  const lagging = times.find(
    (time) =>
      owedIn(life.statusAt(time + CATCHING_UP_MS)).some((entry) => Date.parse(entry.time) <= time) &&
      isFine(time, time + CATCHING_UP_MS),
  );
  if (lagging) yield { kind: "archive: it falls behind", detail: `${name} from ${timeOfDay(lagging)}` };
  if (deletedAt === Infinity && owedIn(writes.at(-1)?.status).length > 0)
    yield { kind: "archive: something stays owed", detail: name };
}
