import { createHash } from "node:crypto";
import { describe, expect } from "vitest";
import { kubectl, until } from "../support/api.js";
import { test } from "../support/fixture.js";
import { ask } from "../support/reports.js";
import { condition, NOT_DUE } from "../support/tenant.js";

const logOf = async (tenant, name) => (await ask(tenant, "logs", name)).stdout;

describe.concurrent("a script", () => {
  test("of 64 KB arrives untouched in a restricted pod with a read-only root, and runs by its #! line", async ({
    tenant,
  }) => {
    await tenant.patchNamespace({ labels: { "pod-security.kubernetes.io/enforce": "restricted" } });
    const start = `#!/usr/bin/env node
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
const [, file, ...args] = process.argv;
console.log(createHash("sha256").update(readFileSync(file)).digest("hex"), args.join("|"), readFileSync(0).length);
// $$ $(CRONWARD_NAME) "quoted" \\n \t <é😀> \r\n//`;
    const script = start + "x".repeat(64 * 1024 - Buffer.byteLength(start));
    const podTemplate = { spec: { containers: [{ name: "job", securityContext: { readOnlyRootFilesystem: true } }] } };
    await tenant.create("sum", { schedule: "manual", script, args: ["a b", "-c"], podTemplate });
    await tenant.trigger("sum");
    expect(await tenant.runs("sum")).toMatchObject([{ verdict: "Succeeded" }]);
    expect(await logOf(tenant, "sum")).toContain(`${createHash("sha256").update(script).digest("hex")} a b|-c 0\n`);

    expect(condition(await tenant.edit("sum", { script: `${script}x` }))).toMatchObject({
      reason: "InvalidSpec",
      message: expect.stringContaining("script: it is 65537 bytes"),
    });
    await expect(tenant.edit("sum", { command: ["date"] })).rejects.toThrow("script and command exclude each other");
  });

  test("runs with sh on an image of its own, and still does after eject", async ({ tenant }) => {
    const script = `cat\necho '$$ $(CRONWARD_NAME)' "$1"`;
    const spec = { schedule: NOT_DUE, image: process.env.BUSYBOX_IMAGE, script, args: ["one"], catchUp: "Latest" };
    await tenant.create("plain", spec);
    expect(await ask(tenant, "eject", "plain")).toMatchObject({ code: 0 });
    const inNamespace = (...args) => kubectl("-n", tenant.namespace, ...args);
    await inNamespace("create", "job", "now", "--from=cronjob/plain");
    await until("the Job to succeed", () => inNamespace("get", "job/now", "-ojsonpath={.status.succeeded}"));
    expect(await inNamespace("logs", "job/now")).toBe("$$ $(CRONWARD_NAME) one\n");
  });
});
