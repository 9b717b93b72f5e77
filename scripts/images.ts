// Builds both images for amd64 and arm64, and pushes them. The Dockerfiles run nothing, so that takes no emulator.
import { spawnSync } from "node:child_process";
import { Command, Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import { ROOT } from "./build/write-output.js";

const PLATFORMS = "linux/amd64,linux/arm64";

/** For each builder, the commands that build and push one image. */
const BUILDERS = {
  docker: (image: string, build: string[]) => [["docker", "buildx", "build", "--push", "--tag", image, ...build]],
  buildah: (image: string, build: string[]) => {
    // A list that is left from an earlier build would be added to.
    const list = `localhost/cronward-build:${Date.now()}`;
    return [
      ["buildah", "build", "--manifest", list, ...build],
      ["buildah", "manifest", "push", "--all", "--rm", list, `docker://${image}`],
    ];
  },
};

interface Options {
  tag: string;
  base?: string;
  builder: keyof typeof BUILDERS;
}

const command = new Command("npm run images --")
  .argument("<registry>", "where to push them, such as registry.example.com/platform")
  .option("--tag <tag>", "the tag of both", manifest.version)
  .option("--base <image>", "a Node 24 image in place of the pinned one")
  .addOption(new Option("--builder <program>").choices(Object.keys(BUILDERS)).default("docker"))
  .action((registry: string, { tag, base, builder }: Options) => {
    for (const program of ["operator", "runner"]) {
      const image = `${registry.replace(/\/$/, "")}/cronward-${program}:${tag}`;
      const variables = base ? [`--build-arg=BASE=${base}`] : [];
      const build = [`--platform=${PLATFORMS}`, `--file=${program}/Dockerfile`, ...variables, "."];
      for (const step of BUILDERS[builder](image, build)) run(step);
      console.log(`Pushed ${image}`);
    }
  });

function run([program = "", ...args]: string[]): void {
  const { error, status } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit" });
  if (error) command.error(`Cannot run ${program}: ${error.message}. Install it, or choose another --builder.`);
  if (status !== 0) command.error(`This failed: ${[program, ...args].join(" ")}`);
}

command.parse();
