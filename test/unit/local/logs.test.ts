import { existsSync, mkdirSync, readdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { DAY } from "../../../core/time.js";
import { pruneLogs } from "../../../local/logs/prune.js";
import { LogReader } from "../../../local/logs/read.js";
import { LogWriter, saveEndOfLog } from "../../../local/logs/write.js";
import { folderWith } from "../../support/cli.js";

const KIB = 1024;

it("keeps a log whole up to 1 MiB, and of a longer one the start and the end", async () => {
  const root = await folderWith({});
  const output = Buffer.from(Array.from({ length: 500_000 }, (_, line) => `${line}\n`).join(""));
  let run = 0;
  const property = fc.property(fc.array(fc.nat(400 * KIB), { minLength: 1, maxLength: 8, size: "max" }), (sizes) => {
    const folder = join(root, String(run++));
    const [writer, follower, followed] = [new LogWriter(folder, expect.fail), new LogReader(folder), []];
    let length = 0;
    for (const size of [1, ...sizes]) {
      writer.append(output.subarray(length, (length += size)));
      followed.push(follower.read());
    }
    expect(writer.close()).toBeUndefined();
    const whole = output.subarray(0, length);
    expect(Buffer.concat(followed).equals(whole)).toBe(true);

    const [start, lost = 0, end = ""] = String(new LogReader(folder).read()).split(/\n\[(\d+) bytes .*\]\n/);
    expect(String(whole).startsWith(start) && String(whole).endsWith(end)).toBe(true);
    expect([start.length + Number(lost) + end.length, Number(lost) > 0]).toEqual([length, length > 1024 * KIB]);
    const stored = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
    expect(stored).toBeLessThanOrEqual(1024 * KIB);
  });
  fc.assert(property, { seed: 12, numRuns: 40 });
});

it("holds on to the end of what the disk would not take", async () => {
  const blocked = join(await folderWith({}), "blocked");
  writeFileSync(blocked, "");
  const [folder, onFault] = [join(blocked, "run"), vi.fn()];
  const writer = new LogWriter(folder, onFault);
  for (const text of ["x".repeat(20 * KIB), "the cause\n"]) writer.append(Buffer.from(text));
  const unsaved = writer.close();
  rmSync(blocked);
  saveEndOfLog(folder, unsaved);
  expect(String(new LogReader(folder).read())).toMatch(/^\n\[12298 bytes of the log are not kept\]\nx+the cause\n$/);
  expect(onFault).toHaveBeenCalledOnce();
});

it("removes logs beyond the newest 100 or 30 days, but none that is still needed or is not ours", async () => {
  const logs = await folderWith({});
  const make = (job: string, name: string, days: number) => {
    mkdirSync(join(logs, job, name), { recursive: true });
    const time = new Date(Date.now() - days * DAY);
    utimesSync(join(logs, job, name), time, time);
  };
  for (let index = 0; index < 102; index++) make("often", String(30_000_000 + index), 1 - index / 1000);
  for (const name of ["30000001", "30000002", "30000003", "notes"]) make("rarely", name, 31);
  make("rarely", "30000004", 29);
  const rarely = {
    running: [{ scheduledTime: 30_000_001 * 60_000, trigger: "Schedule" }],
    outbox: { notifications: [{ run: { jobName: "rarely-30000002" } }] },
  };
  await pruneLogs(logs, { jobs: { often: {}, rarely } });
  expect(readdirSync(join(logs, "rarely"))).toEqual(["30000001", "30000002", "30000004", "notes"]);
  expect([readdirSync(join(logs, "often")).length, existsSync(join(logs, "often/30000001"))]).toEqual([100, false]);
});
