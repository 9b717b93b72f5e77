import { expect, it } from "vitest";
import { prospectsOf } from "../../../local/delivery/prospects.js";
import { addRerun } from "../../../local/rules/requests.js";
import { at, jobOf, Machine } from "./machine.js";

const machineWith = (options = {}) =>
  new Machine([jobOf({ schedule: "0 * * * *", emailOnFailure: ["oncall@example.com"], ...options })]);
const ofFirstOwed = ({ state }: Machine) => prospectsOf(state, "sync", state.jobs.sync.outbox.notifications[0], at(9));

it("offers a rerun only until the occurrence runs again or has succeeded", () => {
  const machine = machineWith();
  machine.finish(at(0), machine.tick(at(0)), "Failed");
  expect(ofFirstOwed(machine)).toMatchObject({ mayRerun: true, mayStop: false });
  addRerun(machine.state, machine.jobs[0], at(1), {});
  expect(ofFirstOwed(machine).mayRerun).toBe(false);
  machine.finish(at(1), machine.tick(at(1)), "Failed");
  expect(ofFirstOwed(machine).mayRerun).toBe(true);
  addRerun(machine.state, machine.jobs[0], at(2), {});
  machine.drain(at(2));
  expect(ofFirstOwed(machine).mayRerun).toBe(false);
});

it("offers a stop only while the run goes on", () => {
  const machine = machineWith({ alerts: { slowAfterSeconds: 10 } });
  const starts = machine.tick(at(0));
  machine.tick(at(1));
  expect(ofFirstOwed(machine)).toMatchObject({ owner: "sync", mayStop: true, mayRerun: false });
  machine.finish(at(2), starts, "Succeeded");
  expect(ofFirstOwed(machine).mayStop).toBe(false);
});

it("names the job whose run overruns", () => {
  const overrun = { notice: "Overrun", run: { jobName: "other-job-29538900" } };
  expect(prospectsOf(machineWith().state, "sync", overrun, at(0)).owner).toBe("other-job");
});
