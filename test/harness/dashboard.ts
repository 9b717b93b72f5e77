// The shared dashboard of the test installation. A test starts its provider and its ingress, at these addresses.
import { certificateFor } from "../support/certificate.js";
import { KUBERNETES_VERSION } from "./tools.js";

export const DASHBOARD_URL = "https://127.0.0.1:18443";
export const PROVIDER_PORT = 18_444;
export const CLIENT = { id: "cronward-dashboard", secret: "not a real secret: 100%+" };
/** Beside the client's secret it holds the provider's certificate and key, for the test that starts it. */
export const OIDC_SECRET = "oidc";
export const PREFIX = "oidc:";

/** They need admission policies. */
export const HAS_ACTIONS = Number(KUBERNETES_VERSION.split(".")[1]) >= 30;

export interface OidcKeys {
  clientSecret: string;
  key: string;
  cert: string;
}

export const newOidcKeys = (testHost: string): OidcKeys => ({
  clientSecret: CLIENT.secret,
  ...certificateFor(testHost),
});

export const issuerAt = (testHost: string) => `https://${testHost}:${PROVIDER_PORT}`;

/** The chart's values that turn it on. */
export function dashboardValues(testHost: string, { cert }: OidcKeys) {
  const oidc = {
    issuer: issuerAt(testHost),
    clientId: CLIENT.id,
    existingSecret: OIDC_SECRET,
    usernamePrefix: PREFIX,
    groupsPrefix: PREFIX,
  };
  return { dashboard: { enabled: true, url: DASHBOARD_URL, actions: HAS_ACTIONS, oidc }, privateCa: cert };
}
