import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { run, start } from "./run-job.js";

const http = (payload: object) => ["http", "--payload", JSON.stringify(payload)];
const failure = (error: RegExp, exitCode = 1) => ({ exitCode, end: { error: expect.stringMatching(error) } });

async function serve(respond: (response: ServerResponse) => void = (response) => response.end()) {
  const requests: object[] = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, body: await text(request) });
    respond(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, requests, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

describe("the request", () => {
  it("is a GET of the url in CRONWARD_PAYLOAD", async () => {
    const { url, requests } = await serve();
    const { exitCode } = await run(["http"], { CRONWARD_PAYLOAD: JSON.stringify({ url: `${url}/task?a=1` }) });

    expect(exitCode).toBe(0);
    expect(requests).toMatchObject([{ method: "GET", url: "/task?a=1" }]);
  });

  it.each([
    [{ body: { days: 7 } }, { method: "POST", body: '{"days":7}', headers: { "content-type": "application/json" } }],
    [
      { method: "DELETE", body: "größe=1", headers: { "Content-Type": "text/plain" } },
      { method: "DELETE", body: "größe=1", headers: { "content-type": "text/plain" } },
    ],
  ])("carries %j", async (payload, request) => {
    const { url, requests } = await serve();
    await run(http({ url, ...payload }));
    expect(requests).toMatchObject([request]);
  });

  it("takes a token from the environment, and logs no secret", async () => {
    const { url, requests } = await serve((response) => response.writeHead(401, "s3cret").end("s3cret"));
    const payload = { url: `${url}/s3cret?key=s3cret`, headers: { Authorization: "Bearer ${TOKEN}" }, body: "s3cret" };
    const { stdout, stderr } = await run(http(payload), { TOKEN: "s3cret\n" });

    expect(requests).toMatchObject([{ headers: { authorization: "Bearer s3cret" } }]);
    expect(stderr).toContain(`POST ${url} answered 401, expected 2xx`);
    expect(stdout + stderr).not.toContain("s3cret");
  });
});

describe("the outcome", () => {
  it.each([
    [204, undefined, 0],
    [302, undefined, 1],
    [500, undefined, 1],
    [404, [200, 404], 0],
    [200, 202, 1],
  ])("of status %i, expecting %j, is exit code %i", async (status, expectedStatus, exitCode) => {
    const { url, requests } = await serve((response) => response.writeHead(status, { location: "/next" }).end());
    expect(await run(http({ url, expectedStatus }))).toMatchObject({ exitCode });
    expect(requests).toHaveLength(1);
  });

  it("is a failure when the response breaks off", async () => {
    const { url } = await serve((response) => response.write("half", () => response.destroy()));
    expect(await run(http({ url }))).toMatchObject(failure(/failed: aborted/));
  });

  it.each([
    ["starts", () => {}],
    ["ends", (response: ServerResponse) => void response.write("half")],
  ])("is a failure when the response never %s", async (_when, respond) => {
    const { url } = await serve(respond);
    expect(await run(http({ url, timeoutSeconds: 1 }))).toMatchObject(failure(/did not finish within 1 s/));
  });

  it("is 143 on SIGTERM", async () => {
    const { url, server } = await serve(() => {});
    const { child, result } = start(http({ url }));
    await once(server, "request");
    child.kill("SIGTERM");

    expect(await result).toMatchObject({ exitCode: 143, end: { signal: "SIGTERM", stopped: true } });
  });
});

describe("a bad payload", () => {
  it.each([
    [["http"], /payload is missing/],
    [["http", "--payload", "{s3cret"], /^payload is not valid JSON$/],
    [http({}), /payload\.url is required/],
  ])("in %j exits 2", async (args, error) => {
    expect(await run(args)).toMatchObject(failure(error, 2));
  });

  it.each([
    [{}, /TOKEN, which is not set/],
    [{ TOKEN: "a\r\nX-Other: b" }, /TOKEN, which must hold one line/],
  ])("with the environment %j sends nothing", async (env, error) => {
    const { url, requests } = await serve();
    expect(await run(http({ url, headers: { "X-Token": "${TOKEN}" } }), env)).toMatchObject(failure(error, 2));
    expect(requests).toEqual([]);
  });
});
