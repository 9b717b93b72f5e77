import { afterAll, expect, test } from "vitest";
import { CHANNEL_TYPES, openChannel } from "../../../notify/channel.js";
import { pageOf } from "../../../notify/facts.js";
import { composeDigestMail, composeMail } from "../../../notify/mail.js";
import { startReceiver } from "../../support/receiver.js";
import { secretWith } from "../../support/secret.js";
import { failedRun, reportOf } from "./report.js";

const { url, posts, close } = await startReceiver();
afterAll(close);

const dashboardUrl = "https://jobs.example.com";
const JOB_PAGE = "https://jobs.example.com/?job=shop/cleanup";
const OCCURRENCE_PAGE = `${JOB_PAGE}&at=${failedRun.scheduledTime}`;
const RUN_PAGE = `${OCCURRENCE_PAGE}&run=cleanup-29538900`;
const linked = (notification = {}) => ({ ...reportOf(notification), dashboardUrl });
const unstarted = { scheduledTime: failedRun.scheduledTime, trigger: "Schedule" };
const success = { ...failedRun, verdict: "Succeeded", reason: undefined };

async function posted(type, report) {
  const secret = await secretWith({ url, signingKey: "key", routingKey: "key" });
  expect(await openChannel("ops", { type, secret }).send(report)).toMatchObject({ delivered: ["ops"] });
  return posts.at(-1).body;
}

test.for([
  ["a failure", {}, RUN_PAGE],
  ["a success", { run: success }, RUN_PAGE],
  ["a digest of one job", { digest: { since: failedRun.scheduledTime, verdicts: { Failed: 2 } } }, RUN_PAGE],
  ["a slow run", { notice: "Slow", run: { ...unstarted, jobName: failedRun.jobName } }, RUN_PAGE],
  ["a missed run", { run: { ...unstarted, verdict: "Missed" } }, OCCURRENCE_PAGE],
  ["another job's overrun", { notice: "Overrun", run: { ...unstarted, jobName: "rival-1" } }, JOB_PAGE],
  ["too long with no success", { notice: "NoSuccess", run: { ...unstarted, jobName: "rival-1" } }, JOB_PAGE],
  ["a test alert", { isSample: true, run: unstarted }, JOB_PAGE],
])("the mail of %s links to its page", ([, notification, page]) => {
  const { text, html } = composeMail(linked(notification));
  expect(/^Dashboard: +(.*)$/m.exec(text)[1]).toBe(page);
  expect(html).toContain(`<a href="${page.replaceAll("&", "&amp;")}">`);
});

test("a port-forward's page is a link too", () => {
  const { html } = composeMail({ ...reportOf(), dashboardUrl: "http://localhost:8081" });
  expect(html).toContain('<a href="http://localhost:8081/?job=shop/cleanup&amp;at=');
});

test("a namespace's digest links to the dashboard, and to each job with trouble", () => {
  const notifications = [
    { name: "fine", notification: reportOf({ run: success }).notification },
    { name: "cleanup", notification: reportOf().notification },
  ];
  const { text } = composeDigestMail({ namespace: "shop", dashboardUrl, to: [], notifications });
  expect(text.replace(/: +/g, ": ")).toContain(
    `\n\nDashboard: ${dashboardUrl}\ncleanup: 1 Failed\nIts page: ${JOB_PAGE}\nfine: 1 Succeeded\n\n`,
  );
});

test("each chat and PagerDuty get a link of their own kind, and a heartbeat a line", async () => {
  const { blocks } = JSON.parse(await posted("slack", linked()));
  expect(blocks.flatMap(({ elements = [] }) => elements).flatMap(({ elements }) => elements)).toContainEqual({
    type: "link",
    text: "Dashboard",
    url: RUN_PAGE,
  });
  expect(JSON.parse(await posted("teams", linked())).attachments[0].content.actions).toEqual([
    { type: "Action.OpenUrl", title: "Dashboard", url: RUN_PAGE },
  ]);
  expect(JSON.parse(await posted("pagerduty", linked()))).toMatchObject({
    client_url: RUN_PAGE,
    links: [{ href: RUN_PAGE, text: "Dashboard" }],
  });
  expect(await posted("heartbeat", linked())).toBe(`shop/cleanup: Failed (ExitCode)\n${RUN_PAGE}`);
});

test("a webhook gains one field", async () => {
  const plain = JSON.parse(await posted("webhook", reportOf()));
  expect(JSON.parse(await posted("webhook", linked()))).toEqual({ ...plain, pageUrl: RUN_PAGE });
});

test("without a dashboard, nothing speaks of one", async () => {
  expect(pageOf(reportOf())).toBeUndefined();
  const bodies = [JSON.stringify(composeMail(reportOf()))];
  for (const type of CHANNEL_TYPES) bodies.push(await posted(type, reportOf()));
  for (const body of bodies) expect(body).not.toMatch(/dashboard|pageUrl|client_url|\?job=/i);
});
