// From an ID token's claims to the person whose rights are reviewed.
import { Refusal } from "../../net/refusal.js";
import type { OidcSettings } from "../settings.js";

/** With the prefixes, as role bindings name them. */
export interface Person {
  username: string;
  groups: string[];
}

export type Claims = Record<string, unknown>;

type ClaimRules = Pick<OidcSettings, "usernameClaim" | "usernamePrefix" | "groupsClaim" | "groupsPrefix">;

export function personOf(claims: Claims, rules: ClaimRules): Person {
  return { username: usernameOf(claims, rules), groups: groupsOf(claims, rules) };
}

function usernameOf(claims: Claims, { usernameClaim, usernamePrefix }: ClaimRules): string {
  const name = claims[usernameClaim];
  if (typeof name !== "string" || !name.trim()) {
    throw new Refusal(
      403,
      `Your ID token has no name in the claim "${usernameClaim}". ` +
        "Ask an administrator to check dashboard.oidc.usernameClaim and dashboard.oidc.scopes.",
    );
  }
  if (usernameClaim === "email" && claims.email_verified !== true) {
    throw new Refusal(
      403,
      `The identity provider does not say that ${name} is verified. Verify it there, ` +
        "or ask an administrator to choose another dashboard.oidc.usernameClaim.",
    );
  }
  if (isReserved(usernamePrefix, name)) {
    throw new Refusal(403, `Kubernetes keeps names that begin with "system:" for itself. Use another account.`);
  }
  return usernamePrefix + name;
}

function groupsOf(claims: Claims, { groupsClaim, groupsPrefix }: ClaimRules): string[] {
  // Entra ID does this beyond 200 groups. Going on would look like a lack of rights.
  if (claims[groupsClaim] === undefined && (claims._claim_names as Claims | undefined)?.[groupsClaim]) {
    throw tooManyGroups("The identity provider has left your groups out of the ID token, as it does with too many.");
  }
  const names: unknown[] = [claims[groupsClaim] ?? []].flat();
  if (!names.every((name) => typeof name === "string")) {
    throw new Refusal(
      403,
      `The claim "${groupsClaim}" of your ID token is no list of names. ` +
        "Ask an administrator to check dashboard.oidc.groupsClaim.",
    );
  }
  const allowed = names.filter((name) => name && !isReserved(groupsPrefix, name));
  return [...new Set(allowed)].sort().map((name) => groupsPrefix + name);
}

export function tooManyGroups(cause: string): Refusal {
  return new Refusal(403, `${cause} Ask an administrator to have the provider send only those that Kubernetes uses.`);
}

function isReserved(prefix: string, name: string): boolean {
  return name.startsWith("system:") || (prefix + name).startsWith("system:");
}
