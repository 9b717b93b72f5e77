import fc from "fast-check";
import { expect, it } from "vitest";
import { httpPayloadProblem } from "../../../core/http-payload.js";
import { prepareCall } from "../../../runner/http-call.js";

const url = "https://example.com/task";

it.each([
  [null, "payload.url is required"],
  [{ url: "example.com/s3cret" }, "payload.url must be a URL"],
  [{ url: "file:///s3cret" }, "payload.url must be a URL"],
  [{ url: "https://user:s3cret@example.com" }, "payload.url must not hold credentials"],
  [{ url, method: "FETCH" }, "payload.method must be one of"],
  [{ url, method: "GET", body: "s3cret" }, "payload.body cannot be sent with GET"],
  [{ url, headers: ["s3cret"] }, "payload.headers must be a map"],
  [{ url, headers: { "Token: s3cret": "" } }, "payload.headers has an invalid name"],
  [{ url, headers: { Token: "s3cret\n" } }, 'payload.headers must give "Token" a string'],
  [{ url, expectedStatus: [] }, "payload.expectedStatus must be"],
  [{ url, expectedStatus: "200" }, "payload.expectedStatus must be"],
  [{ url, timeoutSeconds: 0 }, "payload.timeoutSeconds must be"],
  [{ url, constructor: 1 }, 'unknown field "constructor"'],
])("names the problem of %j, and quotes no value", (payload, problem) => {
  expect(httpPayloadProblem(payload)).toContain(problem);
  expect(httpPayloadProblem(payload)).not.toContain("s3cret");
});

it("accepts only payloads that the runner can make a call of", () => {
  const field = fc.constantFrom("url", "method", "headers", "body", "expectedStatus", "timeoutSeconds");
  fc.assert(
    fc.property(field, fc.jsonValue(), (name, value) => {
      const payload = { url, [name]: value };
      const prepare = () => prepareCall(JSON.stringify(payload), {});
      const problem = httpPayloadProblem(payload);

      if (problem) expect(prepare).toThrow(problem);
      else expect(prepare().url.href).toBe(url);
    }),
    { seed: 1, numRuns: 500 },
  );
});
