import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { composeMail } from "../../../notify/mail.js";
import { failedRun, reportOf } from "./report.js";

describe("composeMail", () => {
  it("gives the verdict, cause, times, log and where to look further", () => {
    const mail = composeMail(reportOf({}, "connecting\n\x1b[31mdisk full\x1b[0m\r\n"));

    expect(mail.subject).toBe("[cronward] shop/cleanup: Failed (ExitCode)");
    expect(mail.text).toBe(`shop/cleanup: Failed (ExitCode)

Verdict:   Failed (ExitCode)
Cause:     The command exited with code 3.
Exit code: 3
Trigger:   Schedule
Scheduled: 2026-03-01T03:00:00Z
Started:   2026-03-01T03:00:02Z
Ended:     2026-03-01T03:01:07Z
Duration:  1m 5s

End of the log:

    connecting
    disk full

To look further:

    kubectl -n shop logs job/cleanup-29538900
    kubectl -n shop describe scheduledjob cleanup
`);
    for (const part of ["exited with code 3", "1m 5s", "connecting\ndisk full", "kubectl -n shop logs"]) {
      expect(mail.html).toContain(part);
    }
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

    expect(subject).toBe("[cronward] shop/cleanup: 4 Failed, 2 Succeeded");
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
    const tags = (html: string) => html.match(/<[^>]*>/g);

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
