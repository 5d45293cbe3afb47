import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, crdshift, ROOT, run, tempFolder } from "../support/cli.ts";

const BACKUPS = join(ROOT, "functions/backups");
const CRDS = ["crds", BACKUPS, "--url", "https://example.com/convert", "--skip-check"];
const CONVERT = ["convert", BACKUPS, "-", "--to", "v1"];
const backup = (name, spec) =>
  `apiVersion: example.com/v1alpha1\nkind: Backup\nmetadata:\n  name: ${name}\nspec:\n  ${spec}\n`;
const inShell = (line, args, input?) =>
  run("sh", ["-c", line, "sh", process.execPath, CLI, ...args], { input, cwd: tempFolder() });

test.runIf(existsSync("/dev/full")).each([[CRDS], [CONVERT], [["--help"]]])(
  "printing to a full disk fails with the cause: %j",
  async (args) => {
    expect(await inShell('"$@" >/dev/full', args, backup("a", "schedule: b"))).toMatchObject({
      status: 1,
      stderr: "crdshift: standard output: the disk is full. The output is incomplete.\n",
    });
  },
);

test("output of which a file takes only the start is a failure too", async () => {
  const nearlyFull = "dd if=/dev/zero of=crds.yaml bs=512 count=20000 2>/dev/null; ulimit -f 20001";
  expect(await inShell(`${nearlyFull}; "$@" >>crds.yaml`, CRDS)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^crdshift: standard output: the file would be larger/),
  });
  expect(await inShell('"$@" >crds.yaml && cat crds.yaml', CRDS)).toEqual(await crdshift(CRDS));
});

test("control characters in a name are escaped in notes and in failures", async () => {
  const named = backup('"a\\e]0;title\\a\\u009b"', "timeout: 90m");
  const { stderr } = await crdshift(CONVERT, { input: `${named}---\n${named.replace("v1alpha1", "v9")}` });
  expect(stderr.split("Backup a\\u001b]0;title\\u0007\\u009b: ")).toHaveLength(3);
  expect(stderr).not.toMatch(/[^\P{Cc}\n]/u);
});
