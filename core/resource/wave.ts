// What the jobs of a chain store, in both modes. A wave is one occurrence, trigger, rerun or backfill on its way down.
import { z } from "zod";
import { runSchema } from "./run.js";
import { time } from "./time.js";

const waveSchema = runSchema.pick({
  scheduledTime: true,
  trigger: true,
  origin: true,
  by: true,
  movedFrom: true,
  count: true,
  firstScheduledTime: true,
});

export const owedVerdictSchema = waveSchema.extend({
  ...runSchema.pick({ verdict: true, reason: true }).shape,
  time: time("When it was given."),
});

export const wavesSeenSchema = z.object({
  parents: z.array(z.string()).describe("The job's parents."),
  since: time("When they became its parents."),
  watermark: time("Each of the head's occurrences up to here has had its run or its verdict."),
  ahead: z.array(time("An occurrence.")).describe("The later ones that have.").optional(),
  origins: z.array(z.string()).describe("The origins of the latest other waves that have.").optional(),
});

export type Wave = z.infer<typeof waveSchema>;
export type OwedVerdict = z.infer<typeof owedVerdictSchema>;
export type WavesSeen = z.infer<typeof wavesSeenSchema>;
