// Nothing is admitted until no CronJob with the lock can still start a Job that goes round the gate.
import { isGated } from "../../cronjob/gate.js";
import { lockIdOn } from "../../cronjob/labels.js";
import { CONTROLLER_LAG } from "../../cronjob/lag.js";
import type { CronJob } from "../../kubernetes.js";
import type { Ledger } from "../../resource/ledger.js";
import type { Wait } from "../../resource/status.js";
import { floorTo, MINUTE } from "../../time.js";
import { currentEra } from "../ledger/eras.js";
import { firstUnaccounted } from "../ledger/watermark.js";
import type { Lock } from "../situation.js";

export interface Sharer {
  name: string;
  cronJob?: CronJob;
  ledger?: Ledger;
}

/** The wait of a run, while any CronJob with its lock could still make a Job that starts by itself. */
export function awaitClosedGates(
  { id, peers }: Lock,
  self: Sharer,
  now: number,
): { wait: Wait; wakeAt: number } | undefined {
  const others = peers
    .filter(({ cronJob }) => lockIdOn(cronJob) === id)
    .map(({ scheduledJob: { metadata, status }, cronJob }) => ({
      name: metadata.name,
      cronJob,
      ledger: status?.ledger,
    }));
  for (const { name, cronJob, ledger } of [self, ...others]) {
    const era = ledger && currentEra(ledger);
    if (!cronJob || !isGated(cronJob) || !era?.gated || !ledger) {
      const message = `The CronJob of ${name} could start a run that ignores the lock, until the operator has changed it. See that job's status.`;
      return { wait: { reason: "GateOpen", message }, wakeAt: Infinity };
    }
    // A tick from before may be on its way through the controller, with the template that it had then.
    const since = Date.parse(era.since);
    const settledAt = since + CONTROLLER_LAG;
    const isNearTick = floorTo(MINUTE, settledAt) >= since - CONTROLLER_LAG;
    if ((isNearTick && now < settledAt) || firstUnaccounted(ledger, settledAt)) {
      const message = `Kubernetes may still start an earlier occurrence of ${name}, which must not overlap this run.`;
      return { wait: { reason: "Starting", message }, wakeAt: settledAt };
    }
  }
  return undefined;
}
