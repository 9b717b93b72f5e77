import { isOnPath, report, run } from "./commands.js";

export async function installSystemPackages(packages: string[]): Promise<void> {
  if (!isOnPath("apt-get")) {
    throw new Error(
      `Install ${packages.join(", ")}. Only on Debian and its derivatives can the tests do that for you.`,
    );
  }
  const states = (await run(["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\\n"])).split("\n");
  const missing = packages.filter((name) => !states.includes(`${name} installed`));
  if (missing.length === 0) return;

  report(`Installing ${missing.join(", ")} with apt-get`);
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  await run(["apt-get", "update"], { env });
  // --no-remove: Docker's own packages conflict with containerd, and are not ours to uninstall.
  await run(["apt-get", "install", "--yes", "--no-install-recommends", "--no-remove", ...missing], { env });
}

/** For programs whose Debian package has their name. */
export async function requirePrograms(...programs: string[]): Promise<void> {
  const missing = programs.filter((program) => !isOnPath(program));
  if (missing.length > 0) await installSystemPackages(missing);
}
