// YAML as kubectl reads it. That is YAML 1.1 without dates and 12:30, and with the numbers of the Go language.
import { Schema, type Pair, type Scalar, type ScalarTag, type SchemaOptions } from "yaml";

const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|[1-9]\d*|0)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
/** After a leading dot, an underscore counts only between digits. */
const FRACTION = /^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;
const INFINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;

/** By the sign. Without one, Go also tries an unsigned integer. */
const LARGEST: Record<string, bigint> = { "-": 2n ** 63n, "+": 2n ** 63n - 1n, "": 2n ** 64n - 1n };

/** The value of an unquoted integer that fits in 64 bits. */
export function integerIn(text: string): bigint | undefined {
  // A binary number may have its sign after the 0b.
  const [, sign = "", digits] = INTEGER.exec(text.replaceAll("_", "").replace(/^0b(?<sign>[-+])/, "$<sign>0b")) ?? [];
  if (!digits) return undefined;
  const size = BigInt(digits.replace(/^0(?=\d)/, "0o"));
  if (size > LARGEST[sign]!) return undefined;
  return sign === "-" ? -size : size;
}

/** What kubectl makes of unquoted text that starts like a number. JSON has no infinity, so that comes as NaN. */
function numberOrText(text: string): number | string {
  if (INFINITE.test(text)) return NaN;
  const bare = text.replaceAll("_", "");
  const isDecimal = text.startsWith(".") ? FRACTION.test(text) : DECIMAL.test(bare);
  const number = Number(integerIn(text) ?? (isDecimal ? bare : NaN));
  return Number.isFinite(number) ? number : text;
}

function standardTags(name: string): ScalarTag[] {
  return new Schema({ schema: "yaml-1.1" }).tags.filter(
    ({ tag }) => tag === `tag:yaml.org,2002:${name}`,
  ) as ScalarTag[];
}

const numbers = ["int", "float"].map((name): ScalarTag => ({
  tag: `tag:yaml.org,2002:${name}`,
  default: true,
  test: /^[-+.\d]/,
  resolve: numberOrText,
}));

const binary: ScalarTag = {
  tag: "tag:yaml.org,2002:binary",
  resolve: (text) => Buffer.from(text, "base64").toString(),
};

/** In kubectl, what `<<` brings in replaces the keys above it. The standard has them stay. */
const merge = standardTags("merge").map((tag): ScalarTag => ({
  ...tag,
  resolve: (...args) => {
    const key = tag.resolve(...args) as Scalar;
    const addMissing = key.addToJSMap;
    key.addToJSMap = (context, target, value: Pair["value"]) => {
      const merged = {};
      addMissing?.(context, merged, value);
      if (target instanceof Map) for (const [name, member] of Object.entries(merged)) target.set(name, member);
      else Object.defineProperties(target, Object.getOwnPropertyDescriptors(merged));
    };
    return key;
  },
}));

export const AS_KUBECTL: SchemaOptions = {
  schema: "failsafe",
  customTags: [...standardTags("null"), ...standardTags("bool"), ...numbers, binary, ...merge],
  merge: false,
  resolveKnownTags: false,
};
