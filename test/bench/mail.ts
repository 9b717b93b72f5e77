// From a Job's end to its mail's arrival. The operator and a bare script take turns with one SMTP server.
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { createTransport } from "nodemailer";
import { api, paths, until } from "../support/api.js";
import { upgradeChart } from "../support/operator.js";
import { startSmtpServer } from "../support/smtp.js";
import { busybox, closeTenant, openTenant } from "../support/tenant.js";
import { report } from "./report.js";

const ROUNDS = 15;

const arrivals: number[] = [];
const onData = (stream, _session, done) =>
  stream.resume().on("end", () => {
    arrivals.push(performance.now());
    done();
  });
const { host, port, close } = await startSmtpServer({ onData }, 0, process.env.TEST_HOST);
await upgradeChart({ smtp: { host, port } });
const tenant = await openTenant();
const { namespace } = tenant;
const spec = { schedule: "manual", ...busybox("seq 100") };
await tenant.create("ours", { ...spec, email: [tenant.address("all")] });
await tenant.create("bare", spec);

async function sendBare({ metadata: { name } }) {
  const [pod] = await api.list(paths.pods(namespace), { labelSelector: `batch.kubernetes.io/job-name=${name}` });
  const log = await api.open("GET", paths.pods(namespace, pod.metadata.name, "log"), { query: { tailLines: 100 } });
  const mail = { from: "bare@example.com", to: tenant.address("all"), subject: name, text: await text(log) };
  await createTransport({ host, port }).sendMail(mail);
}

const ends = new Map<string, number>();
const input = await api.open("GET", paths.jobs(namespace), {
  query: { watch: true, resourceVersion: "0" },
  silenceMs: 0,
});
createInterface({ input }).on("line", (line) => {
  const { type, object: job } = JSON.parse(line);
  if (type === "ERROR") throw new Error(job.message);
  if (!job.status.completionTime || ends.has(job.metadata.name)) return;
  ends.set(job.metadata.name, performance.now());
  if (job.metadata.name.startsWith("bare")) void sendBare(job);
});

const delays = { ours: [], bare: [] };
for (let round = 0; round < 2 * ROUNDS; round++) {
  const name = round % 2 ? "bare" : "ours";
  await tenant.trigger(name);
  delays[name].push((await until("the mail", () => arrivals[round])) - [...ends.values()][round]);
}
report("From a Job's end to its mail's arrival", { ours: delays.ours, baseline: delays.bare, unit: "ms", target: 2 });
await closeTenant(tenant);
await upgradeChart();
await close();
process.exit();
