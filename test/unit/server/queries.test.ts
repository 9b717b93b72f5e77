import { expect, test } from "vitest";
import { InputError } from "../../../core/errors.js";
import { historyQueryOf, logQueryOf } from "../../../server/archive/queries.js";

const history = (text: string) => historyQueryOf(new URLSearchParams(text));
const log = (text: string) => logQueryOf(new URLSearchParams(text));

test("a query is read with its times in UTC", () => {
  expect(history("")).toEqual({});
  expect(
    history(
      "namespace=shop&name=backup&labelSelector=team%3Ddata&verdicts=Failed,Missed&limit=1000&after=abc" +
        "&since=2027-01-01T02:00:00%2B02:00&until=2027-01-01T00:00:00Z",
    ),
  ).toEqual({
    namespace: "shop",
    name: "backup",
    labelSelector: "team=data",
    verdicts: ["Failed", "Missed"],
    limit: 1000,
    after: "abc",
    since: "2027-01-01T00:00:00.000Z",
    until: "2027-01-01T00:00:00.000Z",
  });
  expect(log("namespace=shop&name=backup&run=backup-1")).toEqual({
    namespace: "shop",
    name: "backup",
    run: "backup-1",
  });
});

test.for([
  ["since=2027-01-02T00:00:00Z&until=2027-01-01T00:00:00Z", /^The range is reversed.*Swap them/],
  ["since=2027-01-01T00:00:00Z&until=2027-01-01T01:00:00%2B02:00", /^The range is reversed/],
  ["since=yesterday", /^since must be a time such as/],
  ["until=2027-02-30T00:00:00Z", /^until must be a time/],
  ["since=2027-01-01T00:00:00", /^since must be a time/],
  ["since=2027-01-01T00:00:00+02:00", /\+ as %2B/],
  ["since=0000-01-01T00:00:00Z", /^since must be in the years 1 to 9999/],
  ["until=9999-12-31T23:00:00-02:00", /^until must be in the years 1 to 9999/],
  ["verdicts=Failed,Broken", /^verdicts has "Broken", which is none of Succeeded, Failed/],
  ...["0", "1001", "-1", "1.5", "1e2", "ten"].map((limit) => [`limit=${limit}`, /^limit must be from 1 to 1000\.$/]),
  ["verdict=Failed", /^There is no parameter "verdict". There are: namespace, .*verdicts/],
  ["namespaceUids=1", /^There is no parameter "namespaceUids"/],
  ["namespace=shop&namespace=billing", /^namespace is given more than once/],
  ["namespace=", /^namespace is empty/],
  ["namespace=..", /^namespace must be a Kubernetes name/],
  ["name=a%00b", /^name must be a Kubernetes name/],
] as [string, RegExp][])("%s is refused", ([text, message]) => {
  expect(() => history(text)).toThrow(InputError);
  expect(() => history(text)).toThrow(message);
});

test("a log's query names its job, and takes no range", () => {
  expect(() => log("name=backup")).toThrow("namespace is required.");
  expect(() => log("namespace=shop&name=backup&since=2027-01-01T00:00:00Z")).toThrow('no parameter "since"');
});
