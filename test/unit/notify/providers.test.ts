// The replies and logins of hosted mail, from a real SMTP server on loopback.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { smtpSettingsOf } from "../../../local/delivery/smtp-url.js";
import { greetingName } from "../../../notify/smtp-greeting.js";
import { clientCredentials } from "../../../notify/smtp-login.js";
import { Mailer } from "../../../notify/smtp.js";
import { folderWith, writeFiles } from "../../support/cli.js";
import { MAILBOX, MICROSOFT, startProvider } from "../../support/providers.js";
import { secretWith } from "../../support/secret.js";
import { startSmtpServer } from "../../support/smtp.js";
import { reportOf } from "./report.js";

const report = reportOf();
const [oncall] = report.notification.to;

const mailerFor = ({ port }, env = {}, query = "") =>
  new Mailer(smtpSettingsOf({ SMTP_URL: `smtp://127.0.0.1:${port}${query}`, SMTP_FROM: `Ops <${MAILBOX}>`, ...env }));

async function serve(options = {}) {
  const server = await startSmtpServer(options);
  onTestFinished(() => server.close());
  return server;
}

describe("a reply", () => {
  async function deliveryAfter(stage: string, reply: string) {
    const server = await serve();
    Object.assign(server.faults, stage === "RCPT" ? { recipients: { [oncall]: reply } } : { message: reply });
    const mailer = mailerFor(server);
    return { server, mailer, delivery: await mailer.send(report) };
  }

  it.each([
    ["DATA", "554 Message rejected: Email address is not verified. The following identities failed the check: a@b.c"],
    ["DATA", "554 Message rejected: Sending paused for this account."],
    ["DATA", "554 Access denied: User is not authorized to perform ses:SendRawEmail"],
    ["DATA", "454 Throttling failure: Daily message quota exceeded."],
    ["DATA", "554 5.2.252 SendAsDenied; spam@example.com not allowed to send as b@example.com"],
    ["DATA", "554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException"],
    ["DATA", "554 5.2.0 STOREDRV.Submission.Exception:OutboundSpamException; Failed to process message"],
    ["DATA", "554 5.2.2 mailbox full; STOREDRV.Submission.Exception:QuotaExceededException"],
    ["DATA", "550 5.2.251 Sender throttled due to continuous mailbox full errors."],
    ["DATA", "550 5.4.5 Daily user sending limit exceeded."],
    ["DATA", "550 5.7.1 An unusual rate of spam originates from your IP address."],
    ["DATA", "550 The from address does not match a verified Sender Identity."],
    ["DATA", "554 5.7.1 See https://example.com/spam"],
    ["DATA", "554 Transaction failed"],
    ["DATA", "550 5.7.501 Access denied, spam abuse detected"],
    ["DATA", "550 5.7.26 This message has no SPF or DKIM. To protect our users from spam, it has been blocked."],
    ["DATA", "554 5.7.1 192.0.2.1 blocked using a spam list"],
    ["RCPT", "550 5.7.1 Mailbox unavailable: Unable to relay"],
    ["RCPT", "550 Requested action not taken: mailbox unavailable. Mail send limit exceeded"],
    ["RCPT", "530 5.7.0 Authentication required: user unknown"],
    ["RCPT", "554 5.7.1 <unknown[192.0.2.1]>: Client host rejected: Access denied"],
    ["RCPT", "554 5.7.1 <oncall@example.com>: Recipient address rejected: Access denied"],
    ["RCPT", "554 5.7.1 <oncall@example.com>: Recipient address rejected: You have exceeded your quota"],
    ["RCPT", "504 5.5.2 <pod>: Helo command rejected: need fully-qualified hostname"],
    ["RCPT", "550 5.1.0 <alerts@example.com>: Sender address rejected: User unknown in virtual mailbox table"],
    ["RCPT", "550 5.7.64 TenantAttribution; Relay Access Denied"],
    ["RCPT", "550 5.7.606 Access denied, banned sending IP [192.0.2.1]"],
    ["RCPT", "550 5.1.8 Access denied, bad outbound sender"],
    ["RCPT", "550 Sender verify failed"],
    ["RCPT", "550 SMTP AUTH is required for message submission on port 587"],
    ["RCPT", "550 Domain example.com has exceeded the max emails per hour"],
    ["RCPT", "553 sorry, that domain isn't in my list of allowed rcpthosts"],
    ["RCPT", "550 Access denied"],
    ["RCPT", "552 Too many recipients"],
  ])("to %s that an administrator can mend loses no mail: %s", async (stage, reply) => {
    const { server, mailer, delivery } = await deliveryAfter(stage, reply);
    expect(delivery).toMatchObject({ delivered: [], refused: [], error: expect.stringContaining(reply) });
    expect(delivery.needsMending).toBe(reply.startsWith("5") || undefined);

    Object.assign(server.faults, { recipients: undefined, message: undefined });
    expect(await mailer.send(report)).toMatchObject({ delivered: [oncall] });
  });

  it.each([
    ["RCPT", "550 5.1.1 The email account that you tried to reach does not exist."],
    ["RCPT", "550 5.2.1 The email account that you tried to reach is inactive."],
    ["RCPT", "550 5.1.1 <oncall@example.com>: Recipient address rejected: User unknown in relay recipient table"],
    ["RCPT", "550 5.1.10 RESOLVER.ADR.RecipientNotFound; Recipient not found by SMTP address lookup"],
    ["RCPT", "550 5.4.1 Recipient address rejected: Access denied."],
    ["RCPT", "501 5.1.3 Invalid address"],
    ["RCPT", "501 Invalid RCPT TO address provided"],
    ["RCPT", "550 Unrouteable address"],
    ["RCPT", "550 Requested action not taken: mailbox unavailable"],
    ["RCPT", "550 <sender@example.com> No such user here"],
    ["RCPT", "550 5.1.1 Mailbox does not exist, check before sending (ip-192-0-2-1.internal)"],
    ["DATA", "552 5.3.4 Over the sending limit for one message"],
    ["DATA", "552 Message is too long."],
    ["DATA", "552 5.3.4 Message size exceeds fixed limit"],
    ["DATA", "552 5.7.0 This message was blocked because its content presents a potential security issue."],
    ["DATA", "554 5.6.0 Invalid message content"],
    ["DATA", "554 5.7.1 Spam message rejected"],
  ])("to %s that is about the recipient or the message is final: %s", async (stage, reply) => {
    const { delivery } = await deliveryAfter(stage, reply);
    expect(delivery).toMatchObject({ delivered: [], refused: [oncall] });
    expect(delivery.answers.get(oncall)).toContain(reply);
  });
});

describe("the greeting", () => {
  it.each([
    ["cronward-5d8f-x2x", "cronward@example.com", "example.com"],
    ["build.example.org", "cronward@example.com", "build.example.org"],
    ["localhost.localdomain", "cronward@example.com", "example.com"],
    ["192.0.2.1", "cronward@example.com", "example.com"],
    ["mac.local", "cronward@mac.local", "login.example"],
  ])("of the host %s, sending as %s, is %s", (host, sender, name) => {
    expect(greetingName(host, sender, "me@login.example")).toBe(name);
  });

  it("is the host's name where no domain is known", () => {
    expect(greetingName("laptop", "cronward@laptop", "first.last")).toBe("laptop");
  });

  it.each([
    ["", /^[\w-]+(\.[\w-]+)+$/],
    ["?name=out.example.net", /^out\.example\.net$/],
  ])("reaches the server with %j", async (query, name) => {
    const server = await serve();
    await mailerFor(server, {}, query).send(report);
    expect(server.mails).toMatchObject([{ greeting: expect.stringMatching(name) }]);
  });
});

describe("a password", () => {
  async function mailerWith(files: Record<string, string>) {
    const logins = [];
    const server = await serve({
      disabledCommands: ["STARTTLS"],
      allowInsecureAuth: true,
      authOptional: true,
      onAuth: ({ username, password }, _session, done) => done(null, { user: logins.push([username, password]) }),
    });
    const folder = await folderWith(files);
    return { logins, folder, mailer: mailerFor(server, { SMTP_SECRET_DIR: folder }) };
  }

  it.each([" a b ", " a b \n", " a b \r\n", "\uFEFF a b \r\n\r\n"])("is read from the file %j", async (password) => {
    const { mailer, logins } = await mailerWith({ username: "me \r\n", password });
    await mailer.send(report);
    expect(logins).toEqual([["me", " a b "]]);
  });

  it("follows its Secret, and says what that lacks", async () => {
    const { mailer, logins, folder } = await mailerWith({ username: "me", password: "first" });
    await mailer.send(report);
    await rm(join(folder, "password"));
    expect(await mailer.send(report)).toMatchObject({ refused: [], error: expect.stringContaining('key "password"') });
    await writeFiles(folder, { password: "second" });
    await mailer.send(report);
    expect(logins.map(([, password]) => password)).toEqual(["first", "second"]);
  });

  it("is not asked for beside an empty user name", async () => {
    const { mailer, logins } = await mailerWith({ username: "", password: "" });
    expect([(await mailer.send(report)).delivered, logins]).toEqual([[oncall], []]);
  });
});

describe("OAuth2", () => {
  async function mailerAt(name: string, changes = {}) {
    const provider = await startProvider();
    onTestFinished(provider.close);
    const folder = await folderWith({ ...provider.secrets[name], ...changes });
    const tokenUrl = name === "microsoft" ? provider.tokenUrl : "";
    const env = { SMTP_SECRET_DIR: folder, SMTP_OAUTH2_PROVIDER: name, SMTP_OAUTH2_TOKEN_URL: tokenUrl };
    return { provider, folder, mailer: mailerFor(provider.smtp, env) };
  }

  describe.each(["microsoft", "google"])("with %s", (name) => {
    it("sends many mails on one token", async () => {
      const { provider, mailer } = await mailerAt(name);
      await Promise.all([mailer.send(report), mailer.send(report)]);
      await mailer.send(report);
      expect([provider.smtp.mails.length, provider.tokenRequests.length]).toEqual([3, 1]);
    });

    it("keeps no token that is about to expire", async () => {
      const { provider, mailer } = await mailerAt(name);
      provider.lifeSeconds = 30;
      await mailer.send(report);
      await mailer.send(report);
      expect([provider.smtp.mails.length, provider.tokenRequests.length]).toEqual([2, 2]);
    });

    it("replaces a token that is turned down, and never shows one", async () => {
      const { provider, mailer } = await mailerAt(name);
      await mailer.send(report);
      provider.validTokens.clear();
      expect(await mailer.send(report)).toMatchObject({ refused: [], outage: true, error: "Invalid login: 535" });
      expect(await mailer.send(report)).toMatchObject({ delivered: [oncall] });

      provider.smtp.faults.message = `554 Not with ${[...provider.validTokens]}`;
      expect((await mailer.send(report)).error).toMatch(/Not with \*\*\*$/);
    });
  });

  it("asks Microsoft at the tenant's own endpoint", async () => {
    const { url } = await clientCredentials(await secretWith(MICROSOFT), {});
    expect(url).toBe("https://login.microsoftonline.com/contoso/oauth2/v2.0/token");
  });

  it("shows a refusal's codes alone, and takes up a rotated secret", async () => {
    const { provider, mailer, folder } = await mailerAt("microsoft");
    await mailer.send(report);
    await writeFiles(folder, { clientSecret: "second~secret\n" });
    expect(await mailer.send(report)).toMatchObject({
      refused: [],
      outage: true,
      error: expect.stringMatching(/:\d+ answered HTTP 401 invalid_client AADSTS7000215\.$/),
    });
    provider.clientSecret = "second~secret";
    expect(await mailer.send(report)).toMatchObject({ delivered: [oncall] });
  });

  it.each([
    ["hunter2", /must be the JSON file/],
    ['{"client_email": "a", "token_uri": "http://127.0.0.1:1", "private_key": "hunter2"}', /private_key/],
  ])("says what is wrong with the key %s, without quoting it", async (serviceAccountKey, complaint) => {
    const { error } = await (await mailerAt("google", { serviceAccountKey })).mailer.send(report);
    expect(error).toMatch(complaint);
    expect(error).not.toContain("hunter2");
  });
});
