import { z } from "zod";

export const time = (description: string): z.ZodString => z.string().meta({ description, format: "date-time" });
