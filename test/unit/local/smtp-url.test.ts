import { expect, it } from "vitest";
import { smtpSettingsOf } from "../../../local/delivery/smtp-url.js";

it.each([
  ["smtp://mail.example.com", { host: "mail.example.com", port: 587, tls: "starttls" }],
  ["smtp://mail.example.com?tls=none", { port: 25, tls: "none" }],
  ["smtps://a%40b:p%2Fw@mail.example.com", { port: 465, tls: "tls" }],
  ["smtp://[::1]:1025", { host: "::1", port: 1025, tls: "none" }],
])("reads %s", (SMTP_URL, settings) => {
  expect(smtpSettingsOf({ SMTP_URL })).toMatchObject(settings);
});

it.each(["me:hunter2@host", "https://me:hunter2@host", "smtp://me:hunter2%@host", "smtp://me:hunter2@host?tls=no"])(
  "refuses %s without quoting the password",
  (SMTP_URL) => expect(() => smtpSettingsOf({ SMTP_URL })).toThrow(/^(?!.*hunter2).*SMTP_URL/),
);

it("reads the login in the URL", async () => {
  const { login } = smtpSettingsOf({ SMTP_URL: "smtps://a%40b:p%2Fw@mail.example.com" });
  expect(await login.credentials()).toEqual({ username: "a@b", password: "p/w" });
});

it.each([
  [{ SMTP_OAUTH2_PROVIDER: "Google" }, /needs SMTP_SECRET_DIR/],
  [{ SMTP_OAUTH2_PROVIDER: "gmail", SMTP_SECRET_DIR: "mail" }, /"microsoft"\|"google"[^]*SMTP_OAUTH2_PROVIDER/],
  [{ SMTP_URL: "smtp://me:pw@host", SMTP_SECRET_DIR: "mail" }, /not in both/],
])("refuses %j", (env, message) => expect(() => smtpSettingsOf({ SMTP_URL: "smtp://host", ...env })).toThrow(message));
