import type { Delivery } from "../../../notify/delivery.js";
import type { Report } from "../../../notify/message.js";
import type { Cluster } from "./cluster.js";

/** Takes a mail for each recipient that no trouble afflicts. A trouble without a target afflicts the whole server. */
export function acceptMail({ troubles, journal }: Cluster, { job, notification }: Report): Delivery {
  if (troubles.find("mail")) return { delivered: [], refused: [], outage: true, error: "connect ECONNREFUSED" };
  const delivery: Delivery = { delivered: [], refused: [] };
  for (const to of notification.to) {
    const code = troubles.find("mail", to)?.how;
    if (code) delivery.error = `${code} The mailbox is unavailable`;
    if (code === 450) continue;
    const isRefused = code === 550;
    delivery[isRefused ? "refused" : "delivered"].push(to);
    journal.note("mail", { to, job: job.name, notification, isRefused });
  }
  return delivery;
}
