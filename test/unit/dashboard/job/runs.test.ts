import { toChildArray, type ComponentChildren } from "preact";
import { expect, test, vi } from "vitest";
import { Runs } from "../../../../dashboard/page/job/runs.js";
import { scheduledJob } from "../../../support/objects.js";
import { detailOf } from "../../../../dashboard/job/detail.js";

// The page reads its token from the URL as it loads.
vi.hoisted(() => vi.stubGlobal("location", new URL("http://127.0.0.1/")));

/** The texts and the badges' labels, in order. */
const wordsOf = (children: ComponentChildren): unknown[] =>
  toChildArray(children).flatMap((child) =>
    typeof child === "object" ? (child.props.label ?? wordsOf(child.props.children)) : child,
  );

test("a job's page shows a run whose pod cannot start as waiting, and says why", () => {
  const waiting = { reason: "Pending", message: 'secret "db" not found' };
  const active = [
    { jobName: "report-1", trigger: "Schedule", admitted: true },
    { jobName: "report-2", trigger: "Schedule", admitted: true, waiting },
  ];
  const job = { ...scheduledJob(), status: { active } };
  expect(wordsOf(Runs({ job: detailOf(job, [job], []) })).join("")).toMatch(
    /Waiting\s+secret "db" not found.*report-2Running\s+Log of report-1$/,
  );
});
