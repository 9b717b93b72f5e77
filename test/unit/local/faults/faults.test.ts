// Local mode's fault suite. A round has each fault once, in a random order, at a random moment after a minute begins.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFailed, test } from "vitest";
import { formatTime, MINUTE, SECOND } from "../../../../core/time.js";
import { Dice } from "../../../simulation/dice.js";
import { PATIENCE } from "../project.js";
import { canMount } from "../small-disk.js";
import { audit } from "./audit.js";
import { Server } from "./server.js";

const FIRST_SEED = Number(process.env.SEED ?? 1);
const ROUNDS = Number(process.env.ROUNDS ?? 1);

const FAULTS: Record<string, (server: Server, dice: Dice) => Promise<unknown>> = {
  async "the ticker is killed"(server) {
    await server.endTicker("SIGKILL");
    server.startTicker();
  },
  async "the ticker is restarted"(server) {
    await server.endTicker("SIGTERM");
    server.startTicker();
  },
  async "every process is killed"(server) {
    await server.killRuns();
    await server.endTicker("SIGKILL");
    server.startTicker();
  },
  async "the runs are killed while one is at work"(server) {
    await expect
      .poll(() => server.project.notes.join(), { ...PATIENCE, interval: 10 })
      .toContain(`-${server.last / MINUTE}`);
    await server.killRuns();
    server.ticker.process.kill("SIGCONT");
  },
  async "the ticker freezes while two others run"(server) {
    server.ticker.process.kill("SIGSTOP");
    const others = [server.start("run"), server.start("run")];
    await sleep(1.5 * SECOND);
    server.ticker.process.kill("SIGCONT");
    await Promise.all(others.map(({ finished }) => finished));
  },
  async "a run is stopped and rerun, and the ticker is killed during each"(server, dice) {
    const [name] = server.records.find(([, { timing }]) => timing.schedule === "* * * * *");
    const meanwhileKill = async (...args: string[]) => {
      const command = server.project.local(...args);
      await sleep(dice.below(600));
      await FAULTS["the ticker is killed"](server, dice);
      return command;
    };
    const stop = await meanwhileKill("stop", name);
    expect(stop.stdout + stop.stderr).toMatch(/^Stopped |ended before it was stopped|nothing to stop/);
    await server.untilQuiet();
    expect(await meanwhileKill("rerun", name, "--at", formatTime(server.last))).toMatchObject({ code: 0 });
  },
  async "the disk is full"(server, dice) {
    server.disk.fill(dice.pick(0, 4096, 24_576));
    await sleep(1.5 * SECOND);
    server.disk.free();
  },
  async "the clock is set back and leaps ahead, while the mail server is down"(server) {
    server.smtp.faults.sender = "421 Shutting down";
    await server.untilQuiet();
    for (const minutes of [2, 1]) {
      server.setClock(server.last - minutes * MINUTE);
      await sleep(1.1 * SECOND);
    }
    server.setClock(server.last + 4 * MINUTE);
    await server.untilQuiet();
    server.smtp.faults.sender = undefined;
  },
};

test.skipIf(!canMount()).for(Array.from({ length: ROUNDS }, (_, round) => FIRST_SEED + round))(
  "an imported crontab loses and doubles no run, with SEED=%i",
  { timeout: 4 * MINUTE },
  async (seed) => {
    const [server, dice, told] = [new Server(), new Dice(seed), []];
    onTestFailed(() => console.log(told.join("\n"), server.said));
    await server.setUp();
    await server.untilQuiet();

    const names = Object.keys(FAULTS);
    while (names.length > 0) {
      const [name] = names.splice(dice.below(names.length), 1);
      const delay = dice.below(900);
      server.setClock(server.last + MINUTE);
      // From just before the ticker's next look.
      await sleep(SECOND - (Date.now() % SECOND) - 50 + delay);
      told.push(`${delay} ms into minute ${server.last / MINUTE}: ${name}`);
      await FAULTS[name](server, dice);
      await server.untilQuiet();
    }

    // Each job has one more run, which nothing disturbs.
    server.setClock(Math.ceil((server.last + 1) / (6 * MINUTE)) * 6 * MINUTE);
    await server.untilQuiet();
    await expect.poll(() => server.records.filter(([, { outbox }]) => outbox), PATIENCE).toEqual([]);
    await server.endTicker("SIGTERM");
    await audit(server);
  },
);
