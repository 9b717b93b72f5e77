import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { HOUR, MINUTE } from "../../../../core/time.js";
import { SessionSecret } from "../../../../server/login/session-secret.js";
import { Sessions } from "../../../../server/login/sessions.js";
import { ClusterWithSecret, OIDC, recordingLog } from "./fixture.js";

const START = Date.parse("2027-01-31T08:00:00Z");
const [ANN, BOB] = ["ann", "bob"].map((name) => ({ username: `oidc:${name}`, groups: ["team:shop"] }));

function start() {
  const [cluster, clock, stop] = [new ClusterWithSecret(), { now: START }, new AbortController()];
  const { log, lines } = recordingLog();
  onTestFinished(() => stop.abort());
  function replica({ oidc = OIDC, aheadMs = 0 } = {}) {
    const secret = new SessionSecret(cluster, "cronward", log);
    void secret.run(stop.signal);
    return new Sessions(secret, { url: "https://cronward.example.com", oidc }, () => clock.now + aheadMs);
  }
  return { cluster, clock, lines, replica };
}

const refusal = (code: number, words: string) => ({ code, message: expect.stringContaining(words) });

test("replicas that begin at once agree on one key, and one that starts later has it too", async () => {
  const { replica } = start();
  const [a, b] = [replica(), replica()];
  const [ann, bob] = await Promise.all([a.begin(ANN, START + HOUR), b.begin(BOB, START + HOUR)]);
  expect([await b.open(ann), await a.open(bob), await replica().open(ann)]).toMatchObject([ANN, BOB, ANN]);
});

test.for([
  [5 * MINUTE, 5 * MINUTE],
  [24 * HOUR, 12 * HOUR],
])("with a token for %i ms, a session lasts %i ms", async ([tokenMs, lifeMs]) => {
  const { replica, clock } = start();
  const sessions = replica();
  const cookie = await sessions.begin(ANN, START + tokenMs);
  clock.now = START + lifeMs - 1;
  const session = await sessions.open(cookie);
  clock.now++;
  expect(sessions.whyEnded(session)).toBe("Your login has expired.");
  await expect(sessions.open(cookie)).rejects.toMatchObject(refusal(401, "expired"));
});

test("a token that has expired begins no session", async () => {
  await expect(start().replica().begin(ANN, START)).rejects.toThrow("has expired already");
});

test("a cookie is refused if it is altered, unsealed, or from other settings or another installation", async () => {
  const { replica } = start();
  const sessions = replica();
  const cookie = await sessions.begin(ANN, START + HOUR);
  const encoded = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
  for (const forged of [
    "nonsense",
    cookie.slice(0, -4),
    cookie.replace(/\.(.)([^.]+\.[^.]+)$/, (_, first, rest) => `.${first === "A" ? "B" : "A"}${rest}`),
    `${encoded({ alg: "none" })}.${encoded({ ...ANN, since: START, until: START + HOUR })}.`,
    await replica({ oidc: { ...OIDC, issuer: "https://other.example.com" } }).begin(ANN, START + HOUR),
    await start()
      .replica()
      .begin(ANN, START + HOUR),
  ]) {
    await expect(sessions.open(forged), forged).rejects.toMatchObject(refusal(401, "no longer valid"));
  }
});

test.for([-MINUTE, 0, MINUTE])(
  "signing out ends all of one person's sessions and allows a new one, at a replica that is %i ms ahead",
  async (aheadMs) => {
    const { replica } = start();
    const [a, b] = [replica(), replica({ aheadMs })];
    const [laptop, phone, bob] = await Promise.all([ANN, ANN, BOB].map((person) => a.begin(person, START + HOUR)));
    const streaming = await a.open(phone);
    await b.endAll(await b.open(laptop));
    await expect.poll(() => a.whyEnded(streaming)).toBe("You have signed out.");
    for (const sessions of [a, b, replica()]) {
      await expect(sessions.open(laptop)).rejects.toMatchObject(refusal(401, "signed out"));
      expect(await sessions.open(bob)).toMatchObject(BOB);
    }
    expect(await b.open(await a.begin(ANN, START + HOUR))).toMatchObject(ANN);
  },
);

test("sign-outs at once are all kept, name nobody, and are forgotten when their sessions have expired", async () => {
  const { replica, cluster, clock } = start();
  const [a, b] = [replica(), replica()];
  const signOut = async (sessions: Sessions, username: string) =>
    sessions.endAll(await sessions.open(await sessions.begin({ username, groups: [] }, Infinity)));
  const kept = () => Object.keys(cluster.secret.data).filter((name) => /^signed-out\.[0-9a-f]+$/.test(name));
  await Promise.all([signOut(a, "ann"), signOut(b, "bob")]);
  clock.now += 12 * HOUR;
  await signOut(a, "cat");
  expect(kept()).toHaveLength(3);
  clock.now += 2 * HOUR;
  await signOut(a, "dan");
  expect(kept()).toHaveLength(2);
  expect(cluster.secret.data).toHaveProperty("key");
});

test("removing the key ends every session, and the next login makes another", async () => {
  const { replica, cluster } = start();
  const sessions = replica();
  const cookie = await sessions.begin(ANN, START + HOUR);
  const streaming = await sessions.open(cookie);
  await cluster.patch("", { data: { key: null } });
  await expect.poll(() => sessions.whyEnded(streaming)).toContain("no longer valid");
  await expect(sessions.open(cookie)).rejects.toMatchObject(refusal(401, "no longer valid"));
  expect(await sessions.open(await sessions.begin(ANN, START + HOUR))).toMatchObject(ANN);
});

test("a replica that would not hear of a sign-out lets nobody in, until it can again", async () => {
  const { replica, cluster, lines } = start();
  const sessions = replica();
  const cookie = await sessions.begin(ANN, START + HOUR);
  const streaming = await sessions.open(cookie);
  cluster.refuse();
  await expect.poll(() => sessions.whyEnded(streaming), { timeout: 30_000 }).toBeDefined();
  await expect(sessions.open(cookie)).rejects.toMatchObject(refusal(503, "cannot use the Secret cronward-sessions"));
  expect(lines).toContainEqual(expect.objectContaining({ error: expect.stringContaining("forbidden") }));
  cluster.refusesSecret = false;
  await expect.poll(() => sessions.open(cookie), { timeout: 30_000 }).toMatchObject(ANN);
});

test("a person's sessions share a CSRF token, which is nobody else's", async () => {
  const sessions = start().replica();
  const tokenOf = async (person) => (await sessions.open(await sessions.begin(person, START + HOUR))).csrfToken;
  expect(await tokenOf(ANN)).toBe(await tokenOf(ANN));
  expect(await tokenOf(ANN)).not.toBe(await tokenOf(BOB));
});

test("80 groups with random IDs fit, and 100 are refused with the limit", async () => {
  const sessions = start().replica();
  const inGroups = (length: number) => ({
    ...ANN,
    groups: Array.from({ length }, () => `oidc:${randomUUID()}`).sort(),
  });
  const person = inGroups(80);
  expect(await sessions.open(await sessions.begin(person, START + HOUR))).toMatchObject(person);
  await expect(sessions.begin(inGroups(100), START + HOUR)).rejects.toThrow(/Your 100 groups take \d+ bytes.* 2800\./);
});
