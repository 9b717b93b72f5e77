// The mail that stands for all that a namespace owed beyond its mail rate.
import { pageUrl } from "../core/page-url.js";
import { tally } from "../core/policy/outbox.js";
import { commandsForDigest } from "./commands.js";
import { linkTo, linkToPage, listFacts, type Fact } from "./facts.js";
import { countVerdicts, type Digest, type Excess, type Message } from "./message.js";

/** A digest names this many jobs. Those with trouble come first. */
const DIGEST_JOBS = 100;

export function composeDigest({ namespace, clusterName, dashboardUrl, notifications }: Excess): Message {
  let total: Digest["verdicts"] = {};
  const byJob = new Map<string, { verdicts: Digest["verdicts"]; runbook?: string }>();
  for (const { name, runbook, notification } of notifications) {
    byJob.set(name, { verdicts: tally(byJob.get(name)?.verdicts ?? {}, notification), runbook });
    total = tally(total, notification);
  }
  const isFine = ({ verdicts }: Pick<Digest, "verdicts">): boolean => Object.keys(verdicts).join() === "Succeeded";
  const jobs = [...byJob].sort(([, a], [, b]) => Number(isFine(a)) - Number(isFine(b)));
  const linksOf = (name: string, runbook?: string): Fact[] => [
    ...linkToPage("Its page", dashboardUrl && pageUrl(dashboardUrl, namespace, name)),
    ...linkTo("Its runbook", runbook),
  ];
  const facts = jobs
    .slice(0, DIGEST_JOBS)
    .flatMap(([label, job]) => [
      { label, value: countVerdicts(job) },
      ...(isFine(job) ? [] : linksOf(label, job.runbook)),
    ]);
  if (jobs.length > DIGEST_JOBS) facts.push({ label: "Further jobs", value: String(jobs.length - DIGEST_JOBS) });
  return {
    title: `${namespace}: ${countVerdicts({ verdicts: total })}`,
    clusterName,
    allSucceeded: isFine({ verdicts: total }),
    preface: `The namespace ${namespace} was over its mail rate, so this digest stands for the mails that were held back.`,
    facts: [...listFacts({ Cluster: clusterName }), ...linkToPage("Dashboard", dashboardUrl), ...facts],
    commands: commandsForDigest(namespace, jobs[0]?.[0] ?? ""),
  };
}
