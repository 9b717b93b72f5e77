import { expect, test } from "vitest";
import { renderCronJob } from "../../../core/cronjob/render.js";
import { parseSpec } from "../../../core/resource/parse.js";
import { scriptCommand } from "../../../core/script.js";
import { slimScheduledJob } from "../../../operator/slim.js";
import { RUNNER, scheduledJob } from "../../support/objects.js";

const podOf = (spec) =>
  renderCronJob(scheduledJob({ command: undefined, ...spec }), { runner: RUNNER }).spec.jobTemplate.spec.template;

test.for([
  ["date", ["sh"]],
  ["# why\ndate # now", ["sh"]],
  ["\n  date\n#!/bin/bash\n", ["sh"]],
  ["cat <<END\nGET / HTTP/1.0\r\nEND\n", ["sh"]],
  ["#!/bin/bash\ndate", ["/bin/bash"]],
  ["#! \t/bin/bash  -eu \ndate", ["/bin/bash", "-eu"]],
  ["#!/usr/bin/env -S python3 -u\nprint(1)", ["/usr/bin/env", "-S python3 -u"]],
  ["#!/usr/bin/env python3\r\nprint(1)\r\n", ["/usr/bin/env", "python3"]],
  ["#!/usr/bin/pwsh\r\nGet-Date\r\n", ["/usr/bin/pwsh"]],
])("%j runs with %j", ([script, interpreter]) => {
  expect(scriptCommand(script, "file")).toEqual([...interpreter, "file"]);
});

test.for([
  ["\uFEFF#!/bin/bash\ndate", /byte-order mark/],
  ["\uFEFFdate", /byte-order mark/],
  ["cd /srv\r\ndate\r\n", /CRLF/],
  ["#!/usr/bin/env bash\r\ndate\r\n", /CRLF/],
  ["#!/bin/sh -e\r\ndate\r\n", /CRLF/],
  ["#!/usr/bin/perl\rprint 1\r", /end in CR,/],
  ["\n#!/bin/bash\ndate", /very start/],
  ["  #!/bin/bash\n  date", /very start/],
  ["\u200B#!/bin/bash\ndate", /very start/],
  ["#!/usr/bin/env\u00A0bash\ndate", /no-break space/],
  ["#!\ndate", /names no interpreter/],
  ["#!/bin/sh set -e date\n", /script: \|/],
  ["# nightly cleanup echo cleaning\n", /only comments.*script: \|/],
  ["#!/bin/sh\n\n  # nightly cleanup echo cleaning\n", /only comments/],
  ["#!/usr/bin/env node\n// nightly cleanup clean()\n", /only comments/],
  [" \n", /blank/],
])("%j is refused: %s", ([script, cause]) => {
  expect(() => scriptCommand(script, "file")).toThrow(cause);
});

test("the limit is 64 KB, in bytes, and the operator does not keep a script beyond it", () => {
  const script = "é".repeat(32 * 1024);
  const kept = (script) => slimScheduledJob(scheduledJob({ command: undefined, script }));
  expect(kept(script)).toMatchObject({ spec: { script }, refusal: undefined });
  expect(kept(`${script}x`).refusal).toMatch(/^script: it is 65537 bytes/);
  expect(kept(`${script}x`).spec).not.toHaveProperty("script");
});

test.for([[{ command: ["date"] }], [{ job: "http" }]])("a script excludes %j", ([other]) => {
  expect(() => parseSpec({ schedule: "@daily", script: "date", ...other })).toThrow(/exclude each other/);
});

test("a script travels beside the template's own annotations and volumes, and replaces its command", () => {
  const script = "#!/bin/sh $(X)\necho $$";
  const { metadata, spec } = podOf({
    script,
    args: ["now"],
    podTemplate: {
      metadata: { annotations: { team: "shop" } },
      spec: {
        volumes: [{ name: "data" }],
        containers: [{ name: "job", image: "shop:1", command: ["serve"], volumeMounts: [{ name: "data" }] }],
      },
    },
  });
  expect(metadata.annotations).toEqual({ team: "shop", "cronward.dev/script": script });
  const volumes = [{ name: "data" }, { name: "cronward-script" }];
  expect(spec).toMatchObject({
    volumes,
    containers: [{ command: ["/bin/sh", "$$(X)", "/var/run/cronward/script"], args: ["now"], volumeMounts: volumes }],
  });
});
