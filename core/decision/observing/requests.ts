// An observed job takes no action. Each request is still noted, or an adoption would carry it out.
import { ANNOTATIONS } from "../../names.js";
import { refusalOfAction } from "../../observing.js";
import type { Ledger } from "../../resource/ledger.js";
import type { Announcement } from "../plan.js";
import { announceRefusal, takeRequest, type TakeInput } from "../requests/take.js";

const ACTIONS = [
  [ANNOTATIONS.stop, "Stop"],
  [ANNOTATIONS.trigger, "Trigger"],
  [ANNOTATIONS.rerun, "Rerun"],
  [ANNOTATIONS.backfill, "Backfill"],
] as const;

export function refuseRequests(input: TakeInput, ledger: Ledger): { ledger: Ledger; events: Announcement[] } {
  const events: Announcement[] = [];
  for (const [key, action] of ACTIONS) {
    const taken = takeRequest(input, ledger, key);
    if (taken.request) events.push(announceRefusal(action, refusalOfAction(input.scheduledJob)));
    ledger = taken.ledger;
  }
  return { ledger: { ...ledger, backfill: undefined }, events };
}
