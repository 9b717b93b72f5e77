import { describe, expect, test, vi } from "vitest";
import { checkArchive, checkOwed } from "../../../cli/cluster/archive-check.js";
import { formatTime, MINUTE } from "../../../core/time.js";
import { ApiError } from "../../../kube/api-error.js";
import { NOON, scheduledJob } from "../../support/objects.js";

const ago = (minutes: number) => formatTime(NOON - minutes * MINUTE);
const job = (name: string, archive = {}) => ({
  ...scheduledJob({}, name),
  status: { archive: { since: ago(1000), ...archive } },
});
const entry = (minutes: number, fields = {}) => ({ id: `${minutes}`, time: ago(minutes), ...fields });
const lines = (findings) => findings.map(({ level, message }) => `${level}: ${message}`);

describe("whether the archive is reachable", () => {
  const settings = { metadata: { namespace: "platform" }, data: { ARCHIVE_SECRET_DIR: "/secrets" } };
  const FORBIDDEN = new ApiError(403, "forbidden", true);
  const answering = (answer) => ({
    client: { get: vi.fn(() => (answer instanceof Error ? Promise.reject(answer) : Promise.resolve(answer))) },
  });

  test("is not asked where the settings or the statuses show that there is none", async () => {
    const cluster = answering({ isReachable: true });
    expect(await checkArchive(cluster, {}, { ...settings, data: {} }, [job("backup")])).toEqual([]);
    expect(await checkArchive(cluster, {}, undefined, [{ ...job("backup"), status: {} }])).toEqual([]);
    expect(cluster.client.get).not.toHaveBeenCalled();
    expect(await checkArchive(answering(FORBIDDEN), {}, undefined, [])).toEqual([]);
  });

  test("is not told where the server has only the dashboard", async () => {
    expect(await checkArchive(answering(new ApiError(404, "No such route.", false)), {}, undefined, [])).toEqual([]);
  });

  test.for([
    [{ isReachable: true }, /^ok: cronward-server reaches the database/],
    [
      { isReachable: false, message: "No." },
      /^problem: No\. See: kubectl -n platform logs deployment\/cronward-server/,
    ],
    [new ApiError(503, "no endpoints available", true), /^problem: cronward-server .* is down: no endpoints/],
    [new ApiError(404, "not found", true), /^problem: The namespace platform offers you no cronward-server/],
  ])("comes from the server: %j", async ([answer, line]) => {
    expect(lines(await checkArchive(answering(answer), {}, settings, [job("backup")]))).toEqual([
      expect.stringMatching(line),
      "ok: Nothing waits to be written.",
    ]);
  });

  test("is told to a tenant as far as it can be known", async () => {
    expect(lines(await checkArchive(answering(FORBIDDEN), {}, undefined, [job("backup")]))).toEqual([
      expect.stringMatching(/^warning: .* Pass --operator-namespace/),
      "ok: Nothing waits to be written.",
    ]);
    expect(lines(await checkArchive(answering({ isReachable: true }), {}, undefined, undefined))).toEqual([
      "ok: cronward-server reaches the database.",
      expect.stringMatching(/^warning: .* the jobs cannot be listed/),
    ]);
  });
});

describe("how far behind the archive is", () => {
  test("is a warning after five minutes", () => {
    expect(lines(checkOwed([job("a", { owed: [entry(5)] })], NOON))).toEqual([
      "ok: 1 entry waits to be written, the oldest for 5m.",
    ]);
    expect(lines(checkOwed([job("a", { owed: [entry(1)] }), job("b", { owed: [entry(90), entry(2)] })], NOON))).toEqual(
      ["warning: It is behind: 3 entries wait to be written, the oldest for 1h 30m."],
    );
  });

  test("comes with each error once", () => {
    const jobs = [..."abc"].map((name) => job(name, { owed: [entry(1)], error: "The disk is full." }));
    expect(lines(checkOwed(jobs, NOON)).slice(1)).toEqual([
      "problem: The entries of shop/a and 2 other jobs cannot be written: The disk is full.",
    ]);
  });

  test("is a problem once verdicts are lost, but not for those from before the archive", () => {
    const gap = (cause: string) => entry(1, { gap: { cause, from: ago(30), to: ago(1), verdicts: 30 } });
    expect(lines(checkOwed([job("a", { owed: [gap("BeforeArchive"), gap("Overflow")] })], NOON)).slice(1)).toEqual([
      expect.stringMatching(/^problem: shop\/a .* will lack 30 verdicts and 0 actions from .*11:30.* to .*11:59/),
    ]);
  });
});
