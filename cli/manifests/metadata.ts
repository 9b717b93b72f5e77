// What the API server asks of an object's metadata.
import { z } from "zod";
import { InputError } from "../../core/errors.js";
import { isValidName, NAME_LIMIT } from "../../core/job-options.js";
import { asName } from "../../core/names.js";
import { describeIssues } from "../../core/resource/parse.js";

export const ANNOTATIONS_LIMIT_BYTES = 256 * 1024;
const WORD_LIMIT = 63;

const WORD_RULE = `at most ${WORD_LIMIT} letters, digits, _, . and -, with a letter or digit at each end`;
const KEY_RULE = `${WORD_RULE}, and perhaps a domain such as example.com/ in front`;

function isWord(text: string): boolean {
  return text.length <= WORD_LIMIT && /^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$/.test(text);
}

function isKey(text: string): boolean {
  const slash = text.indexOf("/");
  return isWord(text.slice(slash + 1)) && (slash < 0 || isValidName(text.slice(0, slash)));
}

const string = z.string({
  error: ({ input }) => (input === null ? "it has no value" : "it must be a string. Put it in quotes."),
});

function nameOfAtMost(limit: number, signs: string, isValid: (name: string) => boolean): z.ZodString {
  return string.superRefine((name, context) => {
    if (name.length <= limit && isValid(name)) return;
    const nearest = asName(name.slice(0, limit));
    context.addIssue(
      `Kubernetes takes at most ${limit} small letters, digits${signs}, with a letter or digit at each end.` +
        (nearest && ` Try "${nearest}".`),
    );
  });
}

function keyed(value: z.ZodString, isValidKey: (key: string) => boolean): z.ZodType<Record<string, string | null>> {
  const error = ({ code }: { code: string }): string | undefined =>
    code === "invalid_key" ? `a key has ${KEY_RULE}` : undefined;
  return z.record(z.string().refine(isValidKey), value.nullable(), { error });
}

function bytesOf(entries: Record<string, string | null>): number {
  return Buffer.byteLength(Object.entries(entries).flat().join(""));
}

const ownerReference = z.strictObject({
  apiVersion: string.regex(/^([^/]*\/)?[^/]+$/, "it must be a version, such as batch/v1"),
  kind: string.min(1),
  name: string.min(1),
  uid: string.min(1),
  controller: z.boolean().nullish(),
  blockOwnerDeletion: z.boolean().nullish(),
});

const time = z.iso.datetime({ offset: true }).nullish();

const metadataSchema = z.strictObject({
  name: nameOfAtMost(NAME_LIMIT, ", . and -", isValidName),
  generateName: nameOfAtMost(
    NAME_LIMIT,
    ", . and -",
    (stem) => !stem || isValidName(stem.replace(/-$/, "a")),
  ).nullish(),
  namespace: nameOfAtMost(
    WORD_LIMIT,
    " and -",
    (name) => !name || (isValidName(name) && !name.includes(".")),
  ).nullish(),
  labels: keyed(
    string.refine((value) => !value || isWord(value), `a label's value has ${WORD_RULE}`),
    isKey,
  ).nullish(),
  annotations: keyed(string, (key) => isKey(key.toLowerCase()))
    .refine(
      (annotations) => bytesOf(annotations) <= ANNOTATIONS_LIMIT_BYTES,
      "together they are over the limit of 256 KB",
    )
    .nullish(),
  finalizers: z
    .array(string.refine(isKey, `a finalizer has ${KEY_RULE}`))
    .refine(
      (all) => !(all.includes("orphan") && all.includes("foregroundDeletion")),
      "orphan and foregroundDeletion exclude each other",
    )
    .nullish(),
  ownerReferences: z
    .array(ownerReference)
    .refine((owners) => owners.filter(({ controller }) => controller).length <= 1, "only one can be the controller")
    .nullish(),

  // The API server sets these, and `kubectl get -o yaml` prints them.
  uid: string.nullish(),
  resourceVersion: string.nullish(),
  selfLink: string.nullish(),
  generation: z.int().nullish(),
  creationTimestamp: time,
  deletionTimestamp: time,
  deletionGracePeriodSeconds: z.int().nullish(),
  managedFields: z.array(z.looseObject({})).nullish(),
});

const objectSchema = z.object({ metadata: metadataSchema });

export interface WrittenMetadata {
  name: string;
  namespace?: string;
  annotations: Record<string, string>;
}

/** Throws an InputError for metadata that the API server would refuse. */
export function checkMetadata(metadata: unknown): WrittenMetadata {
  const { data, error } = objectSchema.safeParse({ metadata: metadata ?? {} }, { reportInput: true });
  if (!data) throw new InputError(describeIssues(error));
  const { name, namespace, annotations } = data.metadata;
  // The API server stores a key without a value as an empty string.
  const entries = Object.entries(annotations ?? {}).map(([key, value]) => [key, value ?? ""] as const);
  return { name, namespace: namespace || undefined, annotations: Object.fromEntries(entries) };
}
