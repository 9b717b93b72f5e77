import type { LocalOptions, TickerOptions } from "../../local/options.js";
import { runOnce, runTicker } from "../../local/schedule.js";
import { jobsFileOf } from "./jobs.js";

export const run = (options: LocalOptions): Promise<void> => runOnce(jobsFileOf(options), options);
export const ticker = (options: TickerOptions): Promise<void> => runTicker(jobsFileOf(options), options);
