// `history` and `logs` run in this process, against a scripted API server with scripted answers from its proxy.
import { json } from "node:stream/consumers";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { archiveHealth } from "../../../cli/cluster/archive/server.js";
import { Cluster } from "../../../cli/cluster/cluster.js";
import { verdictOption } from "../../../cli/options.js";
import { printPages } from "../../../cli/paged-output.js";
import { verdictSchema } from "../../../core/resource/run.js";
import { DAY, formatTime, MINUTE } from "../../../core/time.js";
import { CLI, run } from "../../support/cli.js";
import { cronwardInProcess } from "../../support/in-process.js";
import { NOON, scheduledJob, stored } from "../../support/objects.js";
import { startScriptedCluster } from "../../support/scripted-cluster.js";

const PROXY = "/api/v1/namespaces/cronward/services/cronward-server:http/proxy/api/v1";
const READER = "/api/v1/namespaces/cronward/serviceaccounts/cronward-reader/token";
const JOBS = "/apis/batch/v1/namespaces/shop/jobs";

const ago = (days: number) => formatTime(NOON - days * DAY);
const verdict = (days: number, extra = {}) => ({
  scheduledTime: ago(days),
  trigger: "Schedule",
  verdict: "Succeeded",
  jobName: `backup-${days}`,
  ...extra,
});
const row = (days: number, extra = {}) => ({
  id: `${days}`,
  namespace: "shop",
  name: "backup",
  timeZone: "UTC",
  ...verdict(days),
  log: "Stored",
  ...extra,
});
const jobWith = (status: object, spec = {}, name = "backup") => ({
  ...scheduledJob(spec, name),
  metadata: stored(name, NOON - 99 * DAY),
  status,
});
const archive = { since: ago(99) };
const fromApiServer = (code: number, message: string) => () => [code, { kind: "Status", message }];
const fromServer = (code: number, message: string) => () => [code, { message }];

let cluster, tokenRequests, asked;
beforeEach(async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: NOON });
  cluster = await startScriptedCluster([jobWith({ runs: [verdict(0)], archive })], {
    "team=data": ["backup", "report"],
  });
  vi.stubEnv("KUBECONFIG", cluster.env.KUBECONFIG);
  [tokenRequests, asked] = [[], []];
  cluster.others[READER] = async (_, request) => [
    201,
    { status: { token: `token-${tokenRequests.push(await json(request))}` } },
  ];
  cluster.others[`${PROXY}/health`] = { isReachable: true };
  cluster.others[JOBS] = { metadata: {}, items: [] };
  for (const route of ["verdicts", "actions", "gaps"]) serve(route, []);
});
afterEach(() => {
  cluster.close();
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** A row on each page. A function in its place answers for that page. */
function serve(route: string, rows) {
  cluster.others[`${PROXY}/${route}`] = (query, { headers }) => {
    asked.push({ route, ...query, token: headers["x-cronward-token"] });
    const { since = "", until = "9999", name, after = 0 } = query;
    const matches = rows.filter(
      (one) =>
        (!name || !one.id || one.name === name) &&
        (!one.scheduledTime || (since <= one.scheduledTime && one.scheduledTime <= until)),
    );
    const [item, ...rest] = matches.slice(Number(after));
    if (typeof item === "function") return item();
    return [200, { items: item ? [item] : [], next: rest.length > 0 ? `${Number(after) + 1}` : undefined }];
  };
}

function withoutArchive() {
  for (const path of [READER, ...["health", "gaps", "verdicts", "log"].map((route) => `${PROXY}/${route}`)]) {
    cluster.others[path] = fromApiServer(403, "forbidden");
  }
}

const ask = (...args: string[]) => cronwardInProcess(args);

const idsIn = ({ stdout }) => parse(stdout).map(({ id }) => id);

describe("the flags", () => {
  test.for([
    ["history", "give a job's name, -l or -A"],
    ["history backup -A", "a name takes -n"],
    ["logs backup -l a=b", "a name takes -n"],
    ["history backup --by-day --verdict failed", "cannot be used with"],
    ["history backup --by-day --actions", "cannot be used with"],
    ["history backup --actions --verdict failed", "cannot be used with"],
    ["history backup --include-open --since 1d", "cannot be used with"],
    ["history backup --include-open -o csv", "takes -o json or -o yaml"],
    ["history backup --verdict failed,lost", "Give one or more of Succeeded, Failed"],
    ["history backup --service-account a/b/c", "NAME or NAMESPACE/NAME"],
    ["history backup --since 1d --until 2d", "The range is reversed"],
    ["logs -A -f", "cannot be used with"],
  ])("refuse `%s`", async ([words, complaint]) => {
    expect(await ask(...words.split(" "))).toMatchObject({ stdout: "", error: expect.stringContaining(complaint) });
  });

  test("know every verdict, in any letter case", async () => {
    expect(verdictOption().argChoices).toEqual(verdictSchema.options);
    await ask("history", "backup", "--verdict", "failed,MISSED", "--verdict", "Failed");
    expect(asked.at(-1)).toMatchObject({ route: "verdicts", verdicts: "Failed,Missed" });
  });
});

describe("history", () => {
  test("with no new flag reads only the status", async () => {
    expect(JSON.parse((await ask("history", "backup", "-ojson")).stdout)).toEqual([verdict(0)]);
    expect([tokenRequests, asked]).toEqual([[], []]);
  });

  test.for(["json", "yaml"])("as %s is one list of all pages and of what is owed", async (format) => {
    cluster.jobs = [
      jobWith({ archive: { ...archive, owed: [{ id: "owed", run: verdict(0, { image: "tools" }), log: "Owed" }] } }),
    ];
    serve("verdicts", [row(1, { message: "two\nlines\n\n" }), row(2), row(9)]);
    const read = format === "json" ? JSON.parse : parse;
    expect(read((await ask("history", "backup", "--since", "7d", "-o", format)).stdout)).toEqual([
      row(0, { id: "owed", image: "tools", log: "Owed" }),
      row(1, { message: "two\nlines\n\n" }),
      row(2),
    ]);
    expect(read((await ask("history", "backup", "--until", "50d", "-o", format)).stdout)).toEqual([]);
  });

  test("as a table has one heading, a folded entry's range, and no escape code", async () => {
    const folded = { verdict: "Skipped", count: 3, firstScheduledTime: ago(4), message: "\x1b[2Jpaused" };
    serve("verdicts", [row(1), row(2, folded)]);
    expect((await ask("history", "-A")).stdout.split("\n")).toEqual([
      expect.stringMatching(/^NAMESPACE +NAME +SCHEDULED/),
      expect.stringMatching(/^shop +backup .* Succeeded .* Stored/),
      expect.stringMatching(`Skipped \\(3\\) .* 3 occurrences from ${ago(4)} to ${ago(2)}. paused$`),
      "",
    ]);
  });

  test("of several jobs reads a date in each one's zone", async () => {
    const lateOnMay30 = { scheduledTime: "2027-05-30T20:00:00Z" };
    serve("verdicts", [row(1, lateOnMay30), row(2, { ...lateOnMay30, name: "gone", timeZone: "Asia/Tokyo" })]);
    const result = await ask("history", "-A", "--since", "2027-05-31", "-ojson");
    expect(idsIn(result)).toEqual(["2"]);
    expect(result.stderr).toContain("each job's own zone");
  });

  test("by day has whole days, the empty ones and the gaps", async () => {
    serve("verdicts", [row(1), row(3, { scheduledTime: "2027-05-29T01:00:00Z", verdict: "Failed" }), row(9)]);
    serve("gaps", [{ ...row(0), scheduledTime: undefined, cause: "Overflow", from: ago(2), to: ago(2), verdicts: 5 }]);
    const { stdout, stderr } = await ask("history", "backup", "--since", "4d", "--by-day");
    expect(stdout.replace(/ +/g, " ").split("\n").slice(1, -1)).toEqual([
      "2027-06-01 0 0 0 0 0 NO SUCCESS yet",
      "2027-05-31 1 0 0 0 0",
      "2027-05-30 0 0 0 0 0 NO SUCCESS known: gap in the record",
      "2027-05-29 0 1 0 0 0 NO SUCCESS",
      "2027-05-28 0 0 0 0 0 NO SUCCESS",
    ]);
    expect(stderr).toMatch(/^The history of backup has a gap from 2027-05-30.* lost 5 verdicts\.\n$/);
  });

  test.for([
    ["10d", "4d", ["05-28", "05-27", "05-26", "05-25", "05-24", "05-23", "05-22"]],
    ["6d", "5d", ["05-27", "05-26"]],
  ])("by day has each empty day that a deleted job lived through, from %s to %s", async ([since, until, days]) => {
    cluster.jobs = [];
    serve("verdicts", [row(1), row(8), row(9), row(20)]);
    const { stdout } = await ask("history", "backup", "--since", since, "--until", until, "--by-day", "-ojson");
    expect(JSON.parse(stdout).map(({ day }) => day.slice(5))).toEqual(days);
  });

  test("by day has the days whose verdicts were lost before the first that is known", async () => {
    serve("verdicts", [row(0)]);
    serve("gaps", [{ ...row(0), scheduledTime: undefined, cause: "Overflow", from: ago(2), to: ago(1), verdicts: 2 }]);
    const { stdout } = await ask("history", "backup", "--since", "4d", "--by-day", "-ojson");
    expect(JSON.parse(stdout).map(({ hasGap }) => hasGap)).toEqual([false, true, true]);
  });

  test("by day shows a job that has never run, and says which days it leaves out", async () => {
    cluster.jobs.push(jobWith({ archive }, {}, "report"));
    serve("verdicts", [row(0)]);
    const { stdout, stderr } = await ask("history", "-l", "team=data", "--since", "1d", "--by-day", "-ojson");
    expect(JSON.parse(stdout).map(({ day, name, hasSuccess }) => [day, name, hasSuccess])).toEqual([
      ["2027-06-01", "backup", true],
      ["2027-06-01", "report", false],
      ["2027-05-31", "report", false],
    ]);
    expect(stderr).toContain("no verdict is known of backup before 2027-06-01.");
  });

  test("of actions says when archiving began", async () => {
    cluster.jobs = [jobWith({ archive: { since: ago(5) } })];
    serve("actions", [{ ...row(1), time: ago(1), action: "Pause", by: "ann", message: "Disk swap" }]);
    expect(await ask("history", "backup", "--actions")).toMatchObject({
      stdout: expect.stringMatching(/\n2027-05-31T12:00:00Z +Pause +ann +Disk swap\n$/),
      stderr: expect.stringContaining(`Archiving began at ${ago(5)}`),
    });
  });

  test("outlives its job, and a typo still gets the nearest names", async () => {
    serve("verdicts", [row(1, { name: "gone" })]);
    const result = await ask("history", "gone", "-ojson");
    expect([idsIn(result), result.stderr]).toEqual([["1"], expect.stringContaining("This is from the archive")]);
    const complaint = 'There is no job "bakup" in the namespace shop. The nearest are: backup.';
    expect((await ask("history", "bakup")).error).toBe(complaint);
    withoutArchive();
    expect((await ask("history", "bakup")).error).toBe(complaint);
  });
});

describe("the token", () => {
  test("is short-lived, only for cronward, and renewed during a long stream", async () => {
    const late = () => (vi.setSystemTime(NOON + 6 * MINUTE), [200, { items: [], next: "2" }]);
    serve("verdicts", [row(1), late, row(2)]);
    expect(idsIn(await ask("history", "backup", "--since", "7d", "-ojson"))).toEqual(["1", "2"]);
    expect(tokenRequests[0].spec).toEqual({ audiences: ["cronward"], expirationSeconds: 600 });
    expect(asked.map(({ token }) => token)).toEqual(["token-1", "token-1", "token-1", "token-2"]);
  });

  test.for([
    ["mine", "shop"],
    ["audit/mine", "audit"],
  ])("can be that of %s", async ([account, namespace]) => {
    cluster.others[`/api/v1/namespaces/${namespace}/serviceaccounts/mine/token`] = { status: { token: "own" } };
    await ask("history", "backup", "--service-account", account);
    expect(asked.map(({ token }) => token)).toEqual(["own", "own"]);
  });

  test("is not sent again once the server has turned it down", async () => {
    serve("gaps", [fromServer(401, "The token is invalid")]);
    expect((await ask("history", "backup", "--since", "1d")).stderr).toContain("refuses the service account");
    expect(asked).toHaveLength(1);
  });
});

describe("trouble", () => {
  test.for([
    ["no Service", `${PROXY}/gaps`, fromApiServer(404, "not found"), /^There is no archive.*--operator-namespace/],
    ["no Role", `${PROXY}/gaps`, fromApiServer(403, "forbidden"), /^There is no archive/],
    [
      "no token",
      READER,
      fromApiServer(403, "forbidden"),
      /may not request its token.*--service-account.*list scheduledjobs/,
    ],
    [
      "no right",
      `${PROXY}/gaps`,
      fromServer(403, "It may not list"),
      /refuses .* cronward\/cronward-reader: It may not list\./,
    ],
    ["no pod", `${PROXY}/gaps`, fromApiServer(503, "no endpoints"), /^cronward-server .* is down: no endpoints\./],
    ["no database", `${PROXY}/gaps`, fromServer(503, "No database."), /cannot be read just now: No database\./],
  ])("with %s gives what the cluster holds, and says why and how far", async ([, path, answer, why]) => {
    cluster.jobs = [jobWith({ runs: [verdict(0), verdict(1)], archive }, { keep: { verdicts: 2 } })];
    cluster.others[path] = answer;
    const { stdout, stderr, error } = await ask("history", "backup", "--since", "90d", "-ojson");
    expect([JSON.parse(stdout), error]).toMatchObject([[verdict(0), verdict(1)], undefined]);
    expect(stderr).toMatch(why);
    expect(stderr).toContain(`only what the cluster holds: the verdicts of backup since ${ago(1)}`);
  });

  test("with a token where there is no archive asks for no other account", async () => {
    withoutArchive();
    expect((await ask("history", "backup", "--since", "1d")).stderr).toMatch(/^There is no archive/);
    expect(await archiveHealth(new Cluster({}), "cronward")).toBeUndefined();
  });

  test("at the time limit is an error", async () => {
    serve("verdicts", [fromServer(504, "The query reached its time limit.")]);
    expect(await ask("history", "-A", "-ojson")).toMatchObject({
      stdout: "",
      error: expect.stringContaining("time limit"),
    });
  });

  test("in mid-stream says that the output is incomplete, and by day prints none", async () => {
    serve("verdicts", [row(1), fromServer(503, "No database.")]);
    const { stdout, error } = await ask("history", "-A", "-ojson");
    expect([JSON.parse(stdout), error]).toEqual([
      [row(1)],
      expect.stringMatching(/^The output is incomplete.*No database/),
    ]);
    expect(await ask("history", "-A", "--by-day")).toMatchObject({
      stdout: "",
      error: expect.stringContaining("No database"),
    });
  });
});

describe("output", () => {
  const layout = { columns: [], fields: ["text", "number"] };

  test.for([
    [[], ""],
    [["=1+1", "+1", "-1", "@a", "\t=a"], "'=1+1,-1\r\n'+1,-1\r\n'-1,-1\r\n'@a,-1\r\n'\t=a,-1\r\n"],
    [["\r=a", "\x1b[0m=a", 'a,"b"\nc'], `"'\n=a",-1\r\n'=a,-1\r\n"a,""b""\nc",-1\r\n`],
  ])("as CSV keeps %j text, under one header", async ([texts, lines]) => {
    let csv = "";
    vi.spyOn(process.stdout, "write").mockImplementation((text) => Boolean((csv += text)));
    await printPages(
      texts.map((text) => [{ text, number: -1 }]),
      layout,
      "csv",
    );
    expect(csv).toBe(`text,number\r\n${lines}`);
  });

  test("takes no further page until the reader has caught up", async () => {
    let taken = 0;
    async function* pages() {
      while (taken < 2) yield [{ number: ++taken }];
    }
    const write = vi.spyOn(process.stdout, "write").mockReturnValue(false);
    const printing = printPages(pages(), layout, "json");
    await new Promise(setImmediate);
    expect(taken).toBe(1);
    write.mockReturnValue(true);
    process.stdout.emit("drain");
    await printing;
    expect(taken).toBe(2);
  });

  test("of an endless history ends quietly at a closed pipe", async () => {
    cluster.others[`${PROXY}/verdicts`] = { items: Array(100).fill(row(1)), next: "more" };
    const script = `set -o pipefail; node "$0" history -A -o json | head -1`;
    expect(await run(["bash", "--norc", "-c", script, CLI], { env: cluster.env })).toEqual({
      code: 0,
      stdout: "[\n",
      stderr: "",
    });
  });
});

describe("logs", () => {
  const content = Buffer.of(0x61, 0, 0xff, 0x1b, 10);
  beforeEach(() => {
    cluster.others[`${PROXY}/log`] = (query) => (
      asked.push(query),
      query.name === "report" ? [404, { message: "Its log has expired." }] : [200, content]
    );
  });

  test.for([
    ["backup --run backup-1", { name: "backup", run: "backup-1" }],
    ["backup", { name: "backup" }],
    ["long_gone --run long-gone-1", { name: "long-gone", run: "long-gone-1" }],
  ])("%s gives the archive's bytes", async ([words, query]) => {
    expect(await ask("logs", ...words.split(" "))).toMatchObject({
      bytes: content,
      stderr: expect.stringContaining("archive"),
    });
    expect(asked).toEqual([{ namespace: "shop", ...query }]);
  });

  test("reads the archive for a finished Job whose pod is gone", async () => {
    const metadata = stored("backup-1", NOON, { labels: { "cronward.dev/scheduled-job": "backup" } });
    const status = { conditions: [{ type: "Complete", status: "True" }] };
    cluster.others[JOBS].items = [{ metadata, spec: { template: {} }, status }];
    cluster.others["/api/v1/namespaces/shop/pods"] = { metadata: {}, items: [] };
    expect((await ask("logs", "backup")).bytes).toEqual(content);
    expect(asked).toMatchObject([{ run: "backup-1" }]);
  });

  test("without an archive asks for none", async () => {
    cluster.jobs = [jobWith({})];
    expect((await ask("logs", "backup")).error).toBe("backup has no run with a log. Wait for one with -f.");
    expect(tokenRequests).toEqual([]);
  });

  test("of several jobs come under headings, and one that is missing is explained", async () => {
    cluster.jobs.unshift(jobWith({ archive }, {}, "report"));
    expect(await ask("logs", "-l", "team=data")).toMatchObject({
      stdout: `==> report <==\n\n==> backup <==\n${content}`,
      stderr: expect.stringContaining("Its log has expired."),
      error: "No log was printed for 1 job (report).",
    });
  });
});

describe("a job that is gone", () => {
  const SCHEDULED_JOBS = "/apis/cronward.dev/v1/namespaces/shop/scheduledjobs";

  test.for(["history", "logs"])("costs %s one look-up, and no list", async (command) => {
    const [get, list] = [vi.fn(fromApiServer(404, "not found")), vi.fn(fromApiServer(403, "forbidden"))];
    cluster.others[`${SCHEDULED_JOBS}/gone`] = get;
    cluster.others[SCHEDULED_JOBS] = list;
    cluster.others[`${PROXY}/log`] = () => [200, Buffer.from("done\n")];
    serve("verdicts", [row(1, { name: "gone" })]);
    expect((await ask(command, "gone")).error).toBeUndefined();
    expect([get.mock.calls.length, list.mock.calls.length]).toEqual([1, 0]);
  });

  test("is called that also to a user who may not list the others", async () => {
    cluster.others[SCHEDULED_JOBS] = fromApiServer(403, "forbidden");
    expect((await ask("describe", "gone")).error).toBe(
      'There is no job "gone" in the namespace shop. Choose another with -n.',
    );
  });
});
