import { expect, test } from "vitest";
import { personOf } from "../../../../server/login/claims.js";
import { OIDC } from "./fixture.js";

const ANN = { email: "ann@example.com", email_verified: true };

test("names get their prefixes, and Kubernetes' own groups are dropped", () => {
  expect(personOf({ ...ANN, groups: ["shop", "system:masters", "", "billing", "shop"] }, OIDC)).toEqual({
    username: "oidc:ann@example.com",
    groups: ["team:billing", "team:shop"],
  });
  expect(personOf({ ...ANN, groups: ["tem:masters", "ops"] }, { ...OIDC, groupsPrefix: "sys" }).groups).toEqual([
    "sysops",
  ]);
});

test("the groups may be one name, or none", () => {
  expect(personOf({ ...ANN, groups: "shop" }, OIDC).groups).toEqual(["team:shop"]);
  expect(personOf(ANN, OIDC).groups).toEqual([]);
  expect(personOf({ ...ANN, groups: null }, OIDC).groups).toEqual([]);
});

test("other claims can be chosen, and only an email must be verified", () => {
  const rules = { ...OIDC, usernameClaim: "sub", groupsClaim: "roles" };
  const claims = { sub: "42", email_verified: false, roles: ["ops"], groups: ["shop"] };
  expect(personOf(claims, rules)).toEqual({ username: "oidc:42", groups: ["team:ops"] });
});

test.for([
  [{ email: undefined }, {}, 'no name in the claim "email"'],
  [{ email: " " }, {}, 'no name in the claim "email"'],
  [{ email: ["ann@example.com"] }, {}, 'no name in the claim "email"'],
  [{ email_verified: false }, {}, "does not say that ann@example.com is verified"],
  [{ email_verified: "false" }, {}, "is verified"],
  [{ email_verified: undefined }, {}, "is verified"],
  [{ email: "system:admin" }, {}, '"system:"'],
  [{ email: "tem:admin" }, { usernamePrefix: "sys" }, '"system:"'],
  [{ groups: [{ name: "shop" }] }, {}, 'The claim "groups" of your ID token is no list of names'],
  [{ _claim_names: { groups: "src1" } }, {}, "left your groups out"],
] as const)("%j with %j is refused", ([claims, rules, words]) => {
  expect(() => personOf({ ...ANN, ...claims }, { ...OIDC, ...rules })).toThrow(words);
});
