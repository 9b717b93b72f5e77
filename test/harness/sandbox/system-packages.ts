import { isOnPath, report, run } from "../commands.js";

const PACKAGES = [
  "buildah",
  "busybox-static",
  "containerd",
  "containernetworking-plugins",
  "iproute2",
  "openssl",
  "runc",
];

export async function installSystemPackages(): Promise<void> {
  if (!isOnPath("apt-get")) {
    throw new Error("The Docker-free node needs Debian or a derivative. Elsewhere, install Docker and kind.");
  }
  const states = (await run(["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\\n"])).split("\n");
  const missing = PACKAGES.filter((name) => !states.includes(`${name} installed`));
  if (missing.length === 0) return;

  report(`Installing ${missing.join(", ")} with apt-get`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  await run(["apt-get", "update"], { env });
  // --no-remove: Docker's own packages conflict with containerd, and are not ours to uninstall.
  await run(["apt-get", "install", "--yes", "--no-install-recommends", "--no-remove", ...missing], { env });
}
