import { randomUUID } from "node:crypto";
import { InputError } from "../../core/errors.js";
import { ANNOTATIONS } from "../../core/names.js";
import { namesNobody } from "../../core/policy/recipients.js";
import { requestHash, requestId } from "../../core/requests.js";
import type { Destination } from "../../core/resource/status.js";
import type { ClusterOptions, OutputOptions } from "../options.js";
import { printData, printTable, tell, type Cell } from "../output.js";
import { Cluster } from "./cluster.js";
import { Commentary } from "./commentary.js";
import { waitFor } from "./poll.js";
import { request } from "./requests.js";

/** Room for a token and a mail server that each take all the time they get. */
const PATIENCE_SECONDS = 90;

export async function testAlert(name: string, options: ClusterOptions & OutputOptions): Promise<void> {
  const cluster = new Cluster(options);
  const scheduledJob = await cluster.scheduledJob(name);
  const { metadata, spec, status } = scheduledJob;
  if (namesNobody(spec) && !status?.defaultRecipients) {
    throw new InputError(`${name} alerts nobody. Give it emailOnFailure, email or alerts.channels.`);
  }
  const key = ANNOTATIONS.testAlert;
  const value = requestId(metadata, randomUUID());
  const commentary = new Commentary(cluster);
  await request(cluster, scheduledJob, { key, value, commentary });

  let destinations: Destination[] = [];
  const isAnswered = await waitFor("the servers' answers", PATIENCE_SECONDS, async () => {
    const current = await cluster.refresh(scheduledJob);
    const test = current.status?.testAlert;
    if (test?.request !== requestHash(key, value)) throw new Error("A later test alert has taken this one's place.");
    await commentary.update(current);
    destinations = test.destinations;
    return destinations.every(({ delivered }) => delivered !== undefined);
  });

  if (options.output) printData(destinations, options.output);
  else printTable(["TO", "RESULT", "ANSWER"], destinations.map(rowOf));
  if (!isAnswered) tell("Answers that come later will be in the job's status.testAlert.");
  if (!destinations.every(({ delivered }) => delivered)) process.exitCode = 1;
}

function rowOf({ to, isChannel, delivered, answer }: Destination): Cell[] {
  const result: Cell = delivered ? { text: "Accepted", color: "green" } : { text: "Failed", color: "red" };
  return [isChannel ? `channel ${to}` : to, delivered === undefined ? "No answer yet" : result, answer];
}
