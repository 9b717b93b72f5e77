import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { composeDigestMail, composeMail } from "../../../notify/mail.js";
import { failedRun, reportOf } from "./report.js";

describe("composeMail", () => {
  it("gives the cause, the cluster, the streak, times in the job's zone, the log and what to do", () => {
    const standing = { consecutiveFailures: 3, lastSuccessTime: "2026-02-26T03:01:00Z" };
    const record = JSON.stringify({ level: "error", time: failedRun.endTime, channel: "job", msg: "No room" });
    const mail = composeMail({
      ...reportOf({ standing }, `connecting\n\x1b[31mdisk full\x1b[0m\r\n${record}\n`),
      timeZone: "Europe/Berlin",
      clusterName: "prod-eu",
      runbook: "https://wiki.example.com/?a=1&b=2",
      prospects: { now: Date.parse(failedRun.endTime), owner: "cleanup", mayRerun: true, pod: "pod", container: "job" },
    });

    expect(mail.subject).toBe("[cronward] shop/cleanup: Failed (ExitCode) - exit code 3 [prod-eu]");
    expect(mail.text).toBe(`shop/cleanup: Failed (ExitCode)

Cluster:      prod-eu
Verdict:      Failed (ExitCode)
Cause:        The command exited with code 3.
Exit code:    3
Failures:     3 in a row
Last success: 2026-02-26T04:01:00+01:00
Run:          cleanup-29538900
Trigger:      Schedule
Scheduled:    2026-03-01T04:00:00+01:00
Started:      2026-03-01T04:00:02+01:00
Ended:        2026-03-01T04:01:07+01:00
Duration:     1m 5s
Runbook:      https://wiki.example.com/?a=1&b=2

What you can do:

  See the job:
    cronward describe cleanup -n shop
  Read the whole log:
    cronward logs cleanup --run cleanup-29538900 -n shop
  Run it again:
    cronward rerun cleanup --at 2026-03-01T04:00:00+01:00 -n shop
  Silence the job's alerts:
    cronward silence cleanup --for 8h -n shop

End of the log:

    connecting
    disk full
    2026-03-01T04:01:07+01:00 ERROR No room

With kubectl:

  See the job:
    kubectl -n shop describe scheduledjob cleanup
  Read the whole log:
    kubectl -n shop logs pod -c job
  Run it again:
    kubectl -n shop annotate --overwrite scheduledjob cleanup cronward.dev/rerun=2026-03-01T04:00:00+01:00/run-1
  Silence the job's alerts:
    kubectl -n shop annotate --overwrite scheduledjob cleanup cronward.dev/silenced-until=2026-03-01T12:01:00+01:00
`);
    const link = 'href="https://wiki.example.com/?a=1&amp;b=2"';
    for (const part of [
      "exited with code 3",
      "connecting\ndisk full",
      "kubectl -n shop logs",
      "cronward rerun",
      link,
    ]) {
      expect(mail.html).toContain(part);
    }
  });

  const failure = (message, reason = "ExitCode") => ({ run: { ...failedRun, exitCode: 1, reason, message } });
  const open = { scheduledTime: failedRun.scheduledTime, trigger: "Schedule" };
  const success = { ...failedRun, verdict: "Succeeded", reason: undefined, message: undefined, exitCode: 0 };
  const since = "2026-03-01T01:01:07Z";

  it.each([
    [failure("The job exited with code 1: No disk. It was tried 2 times."), "Failed (ExitCode) - exit code 1: No disk"],
    [failure("The job exited with code 1: =?utf-8?q?=0A?=\nmore"), "Failed (ExitCode) - exit code 1: = ?utf-8?q?=0A?="],
    [failure(`The job exited with code 1: ${"x".repeat(500)}`), `Failed (ExitCode) - exit code 1: ${"x".repeat(66)}…`],
    [failure('Container "dump" exited with code 1.'), 'Failed (ExitCode) - exit code 1 in container "dump"'],
    [
      {
        run: { ...open, verdict: "Missed", reason: "DeadlinePassed", count: 3, message: "It was late: who knows why." },
      },
      "3 runs Missed (DeadlinePassed) - It was late",
    ],
    [
      { run: { ...open, verdict: "Missed", reason: "DeadlinePassed", message: "It was due at 2026-03-01T03:00:00Z." } },
      "Missed (DeadlinePassed) - It was due at 2026-03-01T12:00:00+09:00",
    ],
    [failure("north is closed"), "Failed (ExitCode) - exit code 1: north is closed"],
    [failure("The job ran out of memory. Raise it.", "OOMKilled"), "Failed (OOMKilled) - The job ran out of memory"],
    [
      { run: success, notice: "Recovered", recovery: { failures: 3, since, verdict: "Failed", reason: "Timeout" } },
      "Recovered - after 3 failures in 2h",
      /Recovered from: 3 failures in a row\nLast failure: +Failed \(Timeout\)\nSince: +2026-03-01T10:01:07\+09:00\nAfter: +2h\n/,
    ],
    [
      { run: success, notice: "Recovered", recovery: { failures: 0, since } },
      "Recovered - after 2h with no success",
      /Recovered from: too long with no success/,
    ],
    [
      { run: { ...open, jobName: "a-1", message: `It has blocked later runs since ${since}.` }, notice: "Overrun" },
      "Overrun - a-1 blocks later runs",
      /\n\nCause: .* since 2026-03-01T10:01:07\+09:00.\nBlocked by: a-1\n\n/,
    ],
    [
      { run: { ...open, message: "It is still running after 5m." }, notice: "Slow" },
      "Slow - It is still running after 5m",
      /\n\nCause: .*\nTrigger:/,
    ],
    [
      {
        run: { ...open, message: "No run has succeeded for 1d. The job is suspended." },
        notice: "NoSuccess",
        standing: { consecutiveFailures: 0 },
      },
      "NoSuccess - No run has succeeded for 1d",
      /suspended.\nLast success: none on record\n\n/,
    ],
    [
      { notice: "StillFailing", silenceEndTime: since },
      "StillFailing - exit code 3",
      /silence ended at 2026-03-01T10:01:07\+09:00, and it still fails/,
    ],
    [
      { digest: { since, verdicts: { Failed: 2, Slow: 1 } } },
      "2 Failed, 1 Slow - the newest: exit code 3",
      /stands for 2 runs and 1 warning since/,
    ],
  ])("words notification %#", (notification, subject, body = /Cause:/) => {
    const mail = composeMail({ ...reportOf(notification), timeZone: "Asia/Tokyo" });
    expect(mail.subject).toBe(`[cronward] shop/cleanup: ${subject}`);
    expect(mail.text).toMatch(body);
  });

  it("keeps the job's own words out of the subject where its log is withheld", () => {
    for (const message of ["The job exited with code 1: private", "private"]) {
      const report = { ...reportOf(failure(message)), withoutLog: true };
      expect(composeMail(report).subject).toBe("[cronward] shop/cleanup: Failed (ExitCode) - exit code 1");
    }
  });

  it.each([
    ["lines", "End of the log (cut to its last 100 lines)"],
    ["bytes", "End of the log (cut to its last 32 KB)"],
  ])("says that a log was cut by %s", (cutBy, heading) => {
    const { text, html } = composeMail({ ...reportOf(), log: { text: "end", cutBy } });
    for (const body of [text, html]) expect(body).toContain(heading);
  });

  it("names the cluster and the runbooks in a namespace's digest", () => {
    const notifications = [
      { name: "fine", runbook: "https://example.com/fine", notification: reportOf({ run: success }).notification },
      { name: "bad", runbook: "https://example.com/bad", notification: reportOf().notification },
    ];
    const { subject, text } = composeDigestMail({ namespace: "shop", clusterName: "prod", to: [], notifications });
    expect(subject).toBe("[cronward] shop: 1 Succeeded, 1 Failed [prod]");
    expect(text).toMatch(/Cluster: +prod\nbad: +1 Failed\nIts runbook: https:.*bad\nfine: +1 Succeeded\n\n/);
    expect(text).toContain("cronward describe bad -n shop");
  });

  it("shows exit code 0, and no kubectl command for a local job", () => {
    const run = { ...failedRun, verdict: "Succeeded", reason: undefined, exitCode: 0 } as const;
    const mail = composeMail({ ...reportOf({ run }), job: { name: "cleanup" } });

    expect(mail.subject).toBe("[cronward] cleanup: Succeeded");
    expect(mail.text).toContain("Exit code: 0");
    expect(mail.text + mail.html).not.toContain("kubectl");
  });

  it.each([
    [undefined, "No log is available."],
    ["\n", "The log is empty."],
  ])("explains a log of %j", (log, explanation) => {
    const { text, html } = composeMail(reportOf({}, log));
    expect(text).toContain(explanation);
    expect(html).toContain(explanation);
  });

  it("counts the runs of a digest", () => {
    const digest = { since: "2026-02-28T03:00:00Z", verdicts: { Failed: 4, Succeeded: 2 } };
    const { subject, text, html } = composeMail(reportOf({ digest }));

    expect(subject).toBe("[cronward] shop/cleanup: 4 Failed, 2 Succeeded - the newest: exit code 3");
    for (const body of [text, html]) expect(body).toContain("6 runs since 2026-02-28T03:00:00Z: 4 Failed, 2 Succeeded");
  });

  it("makes the Message-ID from the notification's id alone", () => {
    const { messageId } = composeMail(reportOf({ id: "a b\r\n<c>" }));

    expect(messageId).toMatch(/^<\w+@cronward\.dev>$/);
    expect(composeMail(reportOf({ id: "a b\r\n<c>", to: ["b@example.com"] }, "log")).messageId).toBe(messageId);
    expect(composeMail(reportOf({ id: "another" })).messageId).not.toBe(messageId);
  });

  it("lets no output add markup, a header line or a control character", () => {
    const fragments = fc.constantFrom("</pre>", "<img src=x>", "\r\nBcc: x", "\x1b[2J", "\0", "\x9b", "\u202e");
    const output = fc.string({ unit: fc.oneof(fragments, fc.string({ unit: "binary" })) });
    const mailWith = (text: string) =>
      composeMail({
        ...reportOf({ run: { ...failedRun, message: `x${text}`, jobName: `x${text}` } }, `x${text}`),
        job: { namespace: "shop", name: text },
      });
    const tags = (html: string) =>
      html.match(/<[^>]*>/g).filter((tag) => !['<span class="long">', "</span>"].includes(tag));

    fc.assert(
      fc.property(output, (text) => {
        const mail = mailWith(text);
        expect(tags(mail.html)).toEqual(tags(mailWith("").html));
        expect(mail.subject).not.toMatch(/\p{Cc}/u);
        expect(mail.text + mail.html).not.toMatch(/[^\P{Cc}\t\n]|\u202e/u);
      }),
      { seed: 1 },
    );
  });
});
