import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, crdshift, tempFolder } from "../support/cli.ts";
import { widgetCrd, writeWidgets } from "../support/widgets.ts";

const NAMES = Array.from({ length: 600 }, (_, index) => `${index}.yaml`).sort();
const SECRET = "apiVersion: x.io/v1\nkind: Widget\nspec:\n  legacy: hunter2\n";

/** Sends the signal as soon as the first temporary file appears. */
async function interrupt(signal) {
  const folder = tempFolder(Object.fromEntries(NAMES.map((name) => [name, SECRET])));
  const source = writeWidgets(tempFolder(), [widgetCrd("x.io")], 'discard("v1", "spec.legacy")');
  const args = ["convert", source, folder, "--to", "v2", "--write"];
  const watcher = watch(folder);
  const child = spawn(process.execPath, [CLI, ...args], { stdio: "ignore" });
  watcher.once("change", () => child.kill(signal));
  const [, endedBy] = await once(child, "exit");
  watcher.close();
  const withSecret = () =>
    readdirSync(folder).filter((name) => readFileSync(join(folder, name), "utf8").includes("hunter2"));
  return { folder, args, endedBy, withSecret };
}

test("Ctrl-C during --write ends the command once every file is replaced, and leaves no copies", async () => {
  const { folder, endedBy, withSecret } = await interrupt("SIGINT");
  expect(endedBy).toBe("SIGINT");
  expect(readdirSync(folder).sort()).toEqual(NAMES);
  expect(withSecret()).toEqual([]);
});

test("a kill leaves no copy of a discarded value, and the next run removes the temporary files", async () => {
  const { folder, args, withSecret } = await interrupt("SIGKILL");
  const left = readdirSync(folder).length - NAMES.length;
  expect(left).toBeGreaterThan(0);
  expect(NAMES).toEqual(expect.arrayContaining(withSecret()));
  expect(await crdshift(args)).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(`^Removed ${left} temporary file`),
  });
  expect(readdirSync(folder).sort()).toEqual(NAMES);
  expect(withSecret()).toEqual([]);
});
