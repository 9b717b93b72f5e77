// `npm run images`, with buildah, a real registry on loopback, and a stand-in base for each architecture.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isOnPath } from "../harness/commands.js";
import { ROOT } from "../harness/paths.js";
import { succeed, until } from "../support/api.js";
import { folderWith, writeFiles } from "../support/cli.js";
import { freePort } from "../support/ports.js";

test("both images start from one base, which a digest pins", () => {
  const [operator, runner] = ["operator", "runner"].map(
    (program) => /^ARG BASE=(.*)/m.exec(readFileSync(join(ROOT, program, "Dockerfile"), "utf8"))[1],
  );
  expect(operator).toMatch(/:24\.\d+\.\d+-.*@sha256:[0-9a-f]{64}$/);
  expect(runner).toBe(operator);
});

test.skipIf(!isOnPath("buildah"))("one command pushes both, for amd64 and arm64", async ({ onTestFinished }) => {
  const [address, cwd] = [`127.0.0.1:${await freePort()}`, await folderWith({})];
  await writeFiles(cwd, {
    "registry.yaml": `{version: 0.1, http: {addr: "${address}"}, storage: {inmemory: {}}}`,
    ".config/containers/registries.conf": `[[registry]]\nlocation = "${address}"\ninsecure = true\n`,
    "storage.conf": `[storage]\ndriver = "vfs"\ngraphroot = "${cwd}/root"\nrunroot = "${cwd}/run"\n`,
    "base/Dockerfile": "FROM scratch\nARG TARGETARCH\nCOPY Dockerfile /\nLABEL base=$TARGETARCH\n",
  });
  const registry = spawn("docker-registry", ["serve", "registry.yaml"], { cwd, stdio: "ignore" });
  onTestFinished(() => void registry.kill());
  const accept = "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json";
  const get = async (path: string) => (await fetch(`http://${address}/v2/${path}`, { headers: { accept } })).json();
  await until("the registry", () => get("").catch(() => undefined));

  const env = {
    ...process.env,
    HOME: cwd,
    CONTAINERS_STORAGE_CONF: join(cwd, "storage.conf"),
    BUILDAH_ISOLATION: "chroot",
  };
  const base = `${address}/base:1`;
  await succeed(["buildah", "build", "--platform=linux/amd64,linux/arm64", "--manifest=base", "base"], { cwd, env });
  await succeed(["buildah", "manifest", "push", "--all", "--rm", "base", `docker://${base}`], { env });
  const flags = ["--builder=buildah", `--base=${base}`, "--tag=v2"];
  await succeed([process.execPath, "--import=tsx", "scripts/images.ts", `${address}/team/`, ...flags], { env });

  for (const program of ["operator", "runner"]) {
    const repository = `team/cronward-${program}`;
    const images = [];
    for (const { platform, digest } of (await get(`${repository}/manifests/v2`)).manifests) {
      const { config } = await get(
        `${repository}/blobs/${(await get(`${repository}/manifests/${digest}`)).config.digest}`,
      );
      images.push([platform.architecture, config.Labels.base, config.Entrypoint.at(-1)].join());
    }
    const entrypoint = program === "operator" ? "/app/operator.mjs" : "run-job";
    expect(images.sort()).toEqual([`amd64,amd64,${entrypoint}`, `arm64,arm64,${entrypoint}`]);
  }
});
