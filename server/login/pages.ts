// The pages of the login itself. They need no session and no script, and none of them moves on by itself.
import type { ServerResponse } from "node:http";
import { htmlEscape } from "escape-goat";
import { documentWith } from "../../dashboard/assets.js";
import { send } from "../../dashboard/http.js";
import { LOGIN_PATHS } from "../../dashboard/views.js";
import type { Refusal } from "../../net/refusal.js";

export function sendFailure(response: ServerResponse, { code, message }: Refusal, next: string): void {
  send(response, "text/html", pageWith("You could not be logged in", message, next), code);
}

export function sendSignedOut(response: ServerResponse): void {
  const text = "Your logins to this dashboard have ended, in every browser. The one at your identity provider has not.";
  send(response, "text/html", pageWith("You have signed out", text, "/"));
}

export function withNext(path: string, next: string): string {
  return `${path}?${new URLSearchParams({ next }).toString()}`;
}

function pageWith(title: string, text: string, next: string): string {
  return documentWith(htmlEscape`<main><section class="empty">
<h1>${title}</h1>
<p>${text}</p>
<p><a href="${withNext(LOGIN_PATHS.login, next)}">Log in again</a></p>
</section></main>`);
}
