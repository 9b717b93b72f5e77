// Data on which writers and readers of YAML tend to disagree.
import fc from "fast-check";

const joined = (parts: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((chosen) => chosen.join(""));

/** Unquoted, each is a number, a boolean, null or text. */
export const numberLike = fc.oneof(
  joined([..."0001789aFeE._+-", "0x", "0X", "0o", "0O", "0b", "0B", "e+", "e999", "755"], 5),
  fc.constantFrom(
    ..."y N yes No on OFF oN True tRUE ~ null Null nULL = .iNF 12:30 1:2.5 2027-01-31 2027-1-1T00:00:00Z".split(" "),
  ),
);

const SYNTAX = [..."ab  \n\n\n\t#:-?,[]{}&*!|>'\"%@`\\", "---", "...", "<<", ": ", " #"];
const ODD = [
  ..."\0\x07\b\r\x1b\x7f\x85\x9b\xa0é\u200b\u2028\u2029\u202e\u3000\ufeff\ufffd\ufffe\uffff😀\u{e0041}“”–：",
];

const awkwardText = fc.oneof(
  numberLike,
  joined(SYNTAX, 8),
  joined([..."ab \t\n\n#", "---"], 10).map((rest) => `a${rest}`),
  joined([...SYNTAX, ...ODD], 6),
  fc.string({ unit: "binary", maxLength: 4 }),
  fc.constantFrom("", ".inf", "-.Inf", ".NaN", "<<", "18446744073709551615", "k".repeat(1100), "\x9b".repeat(200)),
);

const number = fc.oneof(
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true, min: -1e15, max: 1e15 }),
  fc.constantFrom(1e21, -1.5e300),
);
const leaf = fc.oneof({ arbitrary: awkwardText, weight: 8 }, number, fc.boolean(), fc.constant(null));

/** As JSON has it, which knows no -0. */
export const awkwardData = fc
  .oneof(
    leaf,
    fc.array(leaf, { maxLength: 3 }),
    fc.dictionary(awkwardText, fc.oneof(leaf, fc.array(leaf, { maxLength: 2 })), { maxKeys: 3 }),
  )
  .map((data) => JSON.parse(JSON.stringify(data)));
