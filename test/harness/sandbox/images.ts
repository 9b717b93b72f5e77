// Images without a registry or a Docker engine: buildah builds them, on bases put together from local programs.
import { chmod, cp, mkdir, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { run } from "../commands.js";
import { STATE } from "../paths.js";
import { buildArguments, BUSYBOX_IMAGE, type Image } from "../provider.js";
import { condaPrograms } from "../tools.js";

/** Stands in for the official Node image, as the Dockerfiles' BASE. */
export const NODE_IMAGE = "localhost/node:24";

// vfs and chroot need no mounts or namespaces of their own, so they also work inside a container.
const STORAGE = ["--storage-driver=vfs", "--root", join(STATE, "images"), "--runroot", join(STATE, "images-run")];
const buildah = (...args: string[]) => run(["buildah", ...STORAGE, ...args]);

export async function build(image: Image): Promise<void> {
  await buildah("build", "--pull-never", "--isolation=chroot", "--format=docker", ...buildArguments(image));
}

export async function saveArchive(name: string, file: string): Promise<void> {
  await buildah("push", name, `docker-archive:${file}:${name}`);
}

/** It sleeps unless given a command, so it also serves as every pod's pause container. */
export function buildBusyboxImage(): Promise<void> {
  const instructions = ["FROM scratch", "ENV PATH=/usr/local/bin:/usr/bin:/bin", 'CMD ["sleep", "2147483647"]'];
  return buildFromFiles(BUSYBOX_IMAGE, instructions, async (root) => {
    await cp("/bin/busybox", join(root, "bin/busybox"), { dereference: true });
    const applets = (await run(["/bin/busybox", "--list"])).split("\n").filter((applet) => applet !== "busybox");
    for (const applet of applets) await symlink("busybox", join(root, "bin", applet));
    for (const directory of ["etc", "tmp", "usr/bin"]) await mkdir(join(root, directory), { recursive: true });
    await symlink("/bin/busybox", join(root, "usr/bin/env"));
    await chmod(join(root, "tmp"), 0o1777);
  });
}

export async function buildNodeImage(): Promise<void> {
  const node = join(await condaPrograms("nodejs=24"), "node");
  const prefix = dirname(dirname(node));
  const libraries = (await run(["ldd", node])).match(/\/\S+(?= \(0x)/g) ?? [];
  await buildFromFiles(NODE_IMAGE, [`FROM ${BUSYBOX_IMAGE}`], async (root) => {
    // Node finds conda's libraries relative to itself, and the system's where they were.
    for (const file of [node, ...libraries]) {
      await cp(file, join(root, file.replace(prefix, "/usr/local")), { dereference: true });
    }
    await mkdir(join(root, "etc"));
    await writeFile(join(root, "etc/passwd"), "root:x:0:0::/root:/bin/sh\nnode:x:1000:1000::/home/node:/bin/sh\n");
  });
}

async function buildFromFiles(
  name: string,
  instructions: string[],
  addFiles: (root: string) => Promise<void>,
): Promise<void> {
  const context = join(STATE, "base-image");
  const dockerfile = join(context, "Dockerfile");
  await addFiles(join(context, "root"));
  await writeFile(dockerfile, [...instructions, "COPY root/ /"].join("\n"));
  await build({ name, dockerfile, context });
  await rm(context, { recursive: true });
}
