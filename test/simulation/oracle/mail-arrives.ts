// Promise 4: a notification that is owed arrives, and no other: none for a stopped run, or a failure during a silence.
// Histories leave the recipients and the alert thresholds alone.
import type { Entry, Json } from "../journal.js";
import type { Facts, Violation } from "./facts.js";
import type { JobRecord } from "./job-record.js";
import { mayRepeatMail } from "./limits.js";
import { countOf, isFailure, spanOf, type Verdict } from "./verdict-log.js";
import type { Weather } from "./weather.js";

export function* mailArrives(facts: Facts): Generator<Violation> {
  for (const job of facts.jobs.values()) yield* toldOf(job.verdicts.given, job, facts);
}

/** The job's recipients are told of these verdicts, and of no other. */
export function* toldOf(given: Verdict[], job: JobRecord, facts: Weather): Generator<Violation> {
  const [{ email = [], emailOnFailure = [] }] = job.specsDuring(job.createdAt);
  for (const address of new Set<string>([...email, ...emailOnFailure])) {
    const verdicts = ["Failed", "Missed", "Unknown", ...(email.includes(address) ? ["Succeeded"] : [])];
    const mails = facts.journal.all("mail").filter((mail) => mail.job === job.name && mail.to === address);
    const firsts = yield* withoutRepeats(mails, facts);
    for (const verdict of verdicts) yield* compare(job, given, verdict, address, firsts);
  }
}

function* withoutRepeats(mails: Entry<"mail">[], facts: Weather): Generator<Violation, Json[]> {
  const sent = new Map<string, Entry<"mail">>();
  for (const mail of mails) {
    const earlier = sent.get(mail.notification.id);
    if (earlier && !mayRepeatMail(facts, earlier.time, mail.time)) {
      yield {
        kind: "4: a mail came twice",
        detail: `${mail.job} at ${mail.notification.run.scheduledTime}, to ${mail.to}`,
      };
    }
    sent.set(mail.notification.id, mail);
  }
  return [...sent.values()].map(({ notification }) => notification);
}

function* compare(
  job: JobRecord,
  verdicts: Verdict[],
  verdict: string,
  address: string,
  notifications: Json[],
): Generator<Violation> {
  const given = verdicts.filter(
    ({ run, isSilenced }) => run.verdict === verdict && (verdict === "Succeeded" || (isFailure(run) && !isSilenced)),
  );
  const mailed = notifications.filter(
    ({ run, notice, digest }) => (run.verdict === verdict && notice !== "StillFailing") || digest?.verdicts[verdict],
  );
  const owed = given.reduce((sum, { count }) => sum + count, 0);
  const told = mailed.reduce((sum, { run, digest }) => sum + (digest?.verdicts[verdict] ?? countOf(run)), 0);
  const isToldOf = ({ run }: Json) =>
    mailed.some((mail) => mail.digest || (mail.run.jobName === run.jobName && overlap(spanOf(mail.run), spanOf(run))));

  const detail = `${job.name} had ${owed} ${verdict}, and ${address} was told of ${told}`;
  if (told < owed || !given.every(isToldOf)) yield { kind: "4: a mail never came", detail };
  else if (told > owed && !mailed.some(({ digest }) => digest)) yield { kind: "4: a mail without a verdict", detail };
}

function overlap(a: { from: number; to: number }, b: { from: number; to: number }): boolean {
  return a.from <= b.to && b.from <= a.to;
}
