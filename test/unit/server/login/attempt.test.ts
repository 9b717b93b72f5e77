import fc from "fast-check";
import { expect, test } from "vitest";
import { cookieNameOf, newAttempt, nextIn, safeNext } from "../../../../server/login/attempt.js";

const ORIGIN = "https://cronward.example.com";

test("a page's query comes back through the state", () => {
  const next = "/?job=shop/backup&run=backup-1&search=%C3%A4+b";
  expect(nextIn(newAttempt(safeNext(next)).state)).toBe(next);
});

test.for([
  null,
  "",
  "https://elsewhere.example/?job=a",
  "//elsewhere.example",
  "/\\elsewhere.example",
  "/\t/elsewhere.example",
  "/.//elsewhere.example",
  "javascript:alert(1)",
  "/login?next=/login",
  `/?search=${"a".repeat(600)}`,
])("%j leads to the overview", (next) => {
  expect(safeNext(next)).toBe("/");
});

test("whatever next or a state holds, it leads to this site's page, and fits in a header", () => {
  const unit = fc.oneof(fc.constantFrom(..."/\\?#@:.\r\n\t "), fc.string({ unit: "binary", maxLength: 2 }));
  fc.assert(
    fc.property(fc.constantFrom("", "/", "/?"), fc.string({ unit }), (start, rest) => {
      for (const next of [safeNext(start + rest), nextIn(newAttempt(start + rest).state), nextIn(rest)]) {
        expect(new URL(next, ORIGIN)).toMatchObject({ origin: ORIGIN, pathname: "/" });
        expect(next).toMatch(/^[!-~]+$/);
      }
    }),
  );
});

test("a state with another next has another cookie", () => {
  const [ours, theirs] = [newAttempt("/").state, newAttempt("/?job=a/b").state];
  expect(cookieNameOf(`${ours.split(".")[0]}.${theirs.split(".")[1]}`)).not.toBe(cookieNameOf(ours));
});
