import { once } from "node:events";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { authorOf } from "../../../../core/authors.js";
import { ANNOTATIONS } from "../../../../core/names.js";
import { requestHash } from "../../../../core/requests.js";
import { deedFor } from "../../../../dashboard/deeds.js";
import { createDashboard } from "../../../../dashboard/http.js";
import { routesOf } from "../../../../dashboard/routes.js";
import { CSRF_HEADER } from "../../../../dashboard/views.js";
import { ApiError } from "../../../../kube/api-error.js";
import { NOON } from "../../../support/objects.js";
import { observedJob } from "../../../support/observed-job.js";
import { feedOf, jobIn, viewerWith } from "./fixture.js";

const ID = "0123456789";
const orders = jobIn("shop", "orders");
const annotated = (job, annotations) => ({ ...job, metadata: { ...job.metadata, annotations } });
const deed = (action, job = orders) =>
  deedFor({ id: ID, ...action }, { job, neighbours: [job], author: "ada", now: NOON });

describe("an action's annotations", () => {
  const running = jobIn("shop", "orders", {}, { active: [{ jobName: "orders-1", admitted: true }] });
  const scheduledTime = "2027-06-01T12:05:00Z";
  const failed = jobIn("shop", "orders", {}, { runs: [{ scheduledTime, trigger: "Schedule", verdict: "Failed" }] });

  test.for([
    [{ action: "run" }, orders, ANNOTATIONS.trigger, `${ID}@uid:uid-orders`],
    [{ action: "rerun", scheduledTime }, failed, ANNOTATIONS.rerun, `${scheduledTime}/${ID}@uid:uid-orders`],
    [{ action: "stop", jobName: "orders-1" }, running, ANNOTATIONS.stop, `orders-1/${ID}@uid:uid-orders`],
    [{ action: "silence", seconds: 7200 }, orders, ANNOTATIONS.silencedUntil, "2027-06-01T14:00:00Z"],
    [{ action: "pause", seconds: 60 }, orders, ANNOTATIONS.disabledUntil, "2027-06-01T12:01:00Z"],
    [{ action: "pause", reason: "audit" }, orders, ANNOTATIONS.disabled, "audit"],
    [{ action: "pause", reason: "" }, orders, ANNOTATIONS.disabled, "true"],
  ])("name their author: %j", ([action, job, key, value]) => {
    const { annotations } = deed(action, job);
    expect(annotations[key]).toBe(value);
    expect(authorOf(annotated(job, annotations).metadata, key, true)).toBe("ada");
  });

  test("are written once, also if another request has replaced them since", () => {
    const { annotations, jobName } = deed({ action: "run" });
    const taken = {
      ...orders,
      status: { ledger: { requests: [requestHash(ANNOTATIONS.trigger, annotations[ANNOTATIONS.trigger])] } },
    };
    for (const job of [annotated(orders, annotations), taken]) {
      expect(deed({ action: "run" }, job)).toEqual({
        jobName,
        message: expect.any(String),
        isShownBy: expect.any(Function),
      });
    }
  });

  test.for([
    [{ action: "run" }, annotated(orders, { [ANNOTATIONS.trigger]: "earlier" }), /has not taken an earlier request/],
    [{ action: "stop", jobName: "orders-2" }, running, /orders-2/],
    [{ action: "rerun", scheduledTime }, orders, /no verdict yet/],
    [{ action: "pause", reason: "no" }, orders, /would read as "not disabled"/],
    [{ action: "run" }, observedJob(), /observe/],
    [{ action: "pause" }, observedJob(), /observe/],
  ])("are refused where the operator would not follow them: %j", ([action, job, complaint]) => {
    expect(() => deed(action, job)).toThrow(complaint);
  });

  test("can silence an observed job", () => {
    expect(deed({ action: "silence", seconds: 60 }, observedJob()).annotations).toHaveProperty([
      ANNOTATIONS.silencedUntil,
    ]);
  });
});

describe("posting an action", () => {
  async function start(viewer = viewerWith("list shop", "patch shop"), settings = {}) {
    const client = { find: async () => orders, patch: vi.fn(async () => orders) };
    const { source, feed } = feedOf([orders], { client, ...settings });
    const server = createDashboard(routesOf(source, feed), async () => viewer, source.explain);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    async function post(fields = {}, headers = { [CSRF_HEADER]: viewer.csrfToken }) {
      const action = { action: "unsilence", namespace: "shop", name: "orders", uid: "uid-orders" };
      const body = typeof fields === "string" ? fields : JSON.stringify({ ...action, ...fields });
      const response = await fetch(`http://127.0.0.1:${server.address().port}/api/action`, {
        method: "POST",
        headers,
        body,
      });
      return `${response.status} ${await response.text()}`;
    }
    return { client, post };
  }

  test("tries again when the job has changed meanwhile", async () => {
    const { client, post } = await start();
    client.patch.mockRejectedValueOnce(new ApiError(409, "modified"));
    expect(await post()).toMatch(/^200 .*Alerts are sent again/);
    expect(client.patch).toHaveBeenCalledTimes(2);
    expect(client.patch.mock.lastCall[1].metadata.resourceVersion).toBe("1");
  });

  test("passes on the cluster's refusal", async () => {
    const { client, post } = await start();
    client.patch.mockRejectedValue(new ApiError(403, "change freeze"));
    expect(await post()).toMatch(/^403 .*change freeze/);
  });

  test("writes nothing without the token, or for a bad or outdated request", async () => {
    const { client, post } = await start();
    expect(await post({}, {})).toMatch(/^403 .*did not come from this dashboard/);
    expect(await post({}, { [CSRF_HEADER]: "guess" })).toMatch(/^403/);
    expect(await post("{")).toMatch(/^400 .*JSON/);
    expect(await post({ action: "delete" })).toMatch(/^400/);
    expect(await post({ action: "run", id: "a/b@only-more" })).toMatch(/^400/);
    expect(await post({ reason: "x".repeat(5000) })).toMatch(/^413/);
    expect(await post({ uid: "an-earlier-job" })).toMatch(/^409 .*deleted/);
    expect(client.patch).not.toHaveBeenCalled();
  });

  test.for([
    [viewerWith("list shop"), {}, /^403 You may not patch/],
    [viewerWith("list *", "patch *"), { hasActions: false }, /^403 This dashboard only reads/],
  ])("needs the right, and the actions turned on", async ([viewer, settings, refusal]) => {
    const { client, post } = await start(viewer, settings);
    expect(await post()).toMatch(refusal);
    expect(client.patch).not.toHaveBeenCalled();
  });
});
