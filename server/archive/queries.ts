// From a URL's parameters to a query, or to a complaint about them.
import { z } from "zod";
import { rangeOf } from "../../archive/range.js";
import { PAGE_LIMIT, type HistoryQuery, type LogQuery } from "../../core/archive/reading.js";
import { InputError } from "../../core/errors.js";
import { isValidName } from "../../core/job-options.js";
import { verdictSchema } from "../../core/resource/run.js";

const name = z.string("is required").refine(isValidName, "must be a Kubernetes name, such as nightly-backup");

const time = z.iso.datetime({ offset: true, error: "must be a time such as 2027-01-31T08:00:00Z, with any + as %2B" });

const verdict = z.enum(verdictSchema.options, {
  error: ({ input }) => `has ${JSON.stringify(input)}, which is none of ${verdictSchema.options.join(", ")}`,
});

const historySchema = z.object({
  namespace: name.optional(),
  name: name.optional(),
  labelSelector: z.string().optional(),
  since: time.optional(),
  until: time.optional(),
  verdicts: z
    .string()
    .transform((text) => text.split(","))
    .pipe(z.array(verdict))
    .optional(),
  limit: z
    .string()
    .refine((text) => /^[1-9]\d*$/.test(text) && Number(text) <= PAGE_LIMIT, `must be from 1 to ${PAGE_LIMIT}`)
    .transform(Number)
    .optional(),
  after: z.string().optional(),
});

const logSchema = z.object({ namespace: name, name, run: name.optional() });

export function historyQueryOf(parameters: URLSearchParams): HistoryQuery {
  const query = read(historySchema, parameters);
  return { ...query, ...rangeOf(query) };
}

export function logQueryOf(parameters: URLSearchParams): LogQuery {
  return read(logSchema, parameters);
}

/** A parameter that was dropped in silence would give an auditor the answer to another question. */
function read<Schema extends z.ZodObject>(schema: Schema, parameters: URLSearchParams): z.output<Schema> {
  const known = Object.keys(schema.shape);
  for (const [key, value] of parameters) {
    if (!known.includes(key)) {
      throw new InputError(`There is no parameter ${JSON.stringify(key)}. There are: ${known.join(", ")}.`);
    }
    if (parameters.getAll(key).length > 1) throw new InputError(`${key} is given more than once. Keep one.`);
    if (!value) throw new InputError(`${key} is empty. Give it a value, or leave it out.`);
  }
  const { data, error } = schema.safeParse(Object.fromEntries(parameters));
  if (error) throw new InputError(error.issues.map(({ path, message }) => `${String(path[0])} ${message}.`).join(" "));
  return data;
}
