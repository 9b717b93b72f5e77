// The jobs of first-jobs.yaml and of the shop, for `cronward local`.
import { defineJob } from "cronward";
import shopJobs from "./shop/jobs.js";

const cleanup = defineJob({
  name: "cleanup",
  configure(job) {
    job.everyMinute().email(["team@example.com"]);
  },
  execute() {
    console.log("removed 42 expired carts");
  },
});

const backup = defineJob({
  name: "backup",
  configure(job) {
    job.everyMinute().emailOnFailure(["oncall@example.com"]);
  },
  execute(context) {
    console.log("connecting");
    console.error("the backup volume is full");
    context.setResultCode(3);
  },
});

export default [cleanup, backup, ...shopJobs];
