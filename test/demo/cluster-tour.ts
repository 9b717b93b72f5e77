// What the demo shows. It runs inside the cluster's network.
import { api, kubectl, nextMinute, paths, succeed, until } from "../support/api.js";
import { mailsTo } from "../support/mailpit.js";
import { ADDRESSES, CHAIN, say, showMail } from "./narration.js";

const TOGGLE = "kubectl -n cronward annotate configmap cronward cronward.dev/scheduling-disabled";
const EVERY_MINUTE = ["cleanup", "backup", "sync-north", "sync-south"];

const jobs = () => api.list(paths.scheduledJobs("default"));

async function show(command: string) {
  console.log(`$ ${command}`);
  process.stdout.write(await succeed(["sh", "-c", command.replace(/^cronward/, "node dist/cli.cjs")]));
}

async function waitFor(what: string, probe: () => Promise<unknown>) {
  const progress = () =>
    console.log(`  waiting for ${what}; next tick in ${Math.ceil((nextMinute() - Date.now()) / 1000)} s`);
  const timer = setInterval(progress, 10_000);
  return until(what, probe).finally(() => clearInterval(timer));
}

/** A job with `suspend` stays Suspended, whatever the toggle says. */
const allBecome = (state: string) =>
  waitFor(`the jobs to be ${state}`, async () =>
    (await jobs()).every(({ spec, status }) => spec.suspend || status.state === state),
  );

say("Two jobs: one succeeds, and one fails.");
await show("cat examples/first-jobs.yaml");
await show("kubectl apply -f examples/first-jobs.yaml");
await kubectl("wait", "--for=condition=Ready", "sj", "--all");
await show("kubectl get sj");

say("A shop's jobs, written in TypeScript, ship without an image.");
await show("cat examples/shop/jobs.ts");
await show("cronward apply --jobs examples/shop/jobs.ts");

say("Each runs in a pod on the next minute, and gets a verdict.");
await waitFor("the verdicts", async () =>
  (await jobs()).every(({ metadata, status }) => status?.runs || !EVERY_MINUTE.includes(metadata.name)),
);
await show("cronward list");
await show("cronward logs sync_north");

for (const address of ADDRESSES) {
  const mail = await waitFor("the mail", async () => (await mailsTo(address)).at(-1));
  showMail(address, mail.Subject, mail.Text);
}

say("One annotation suspends every job.");
await show(`${TOGGLE}="database migration"`);
await allBecome("Disabled");
await show("kubectl get sj,cronjobs");

say("Removing it resumes them, with no run for the ticks in between.");
await show(`${TOGGLE}-`);
await allBecome("Active");
await show("kubectl get sj");

say(CHAIN.story);
await show(`cat ${CHAIN.file}`);
await show(`cronward apply --jobs ${CHAIN.file}`);
await show(`cronward trigger ${CHAIN.head} --wait`);
await show(`cronward describe ${CHAIN.head}`);
