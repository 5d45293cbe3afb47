import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Slots } from "../../src/hooks/slots.ts";
import { CLI, tempFolder } from "../support/cli.ts";
import { crdOf, folderWithHooks, isRunning, oneHook, shellHook, widget } from "./fixtures.ts";

vi.stubEnv("CRDSHIFT_HOOK_CONCURRENCY", "2");

const CONVERTED = `answer '${JSON.stringify({ convertedObjects: [widget("v2")] })}'`;
const STUBBORN = "trap '' TERM; sleep 600 & echo $$ $! >pids.new; mv pids.new pids; wait";
const PATIENCE = { timeout: 30_000 };

test("at the deadline the hook's whole process group ends, and its files go", async () => {
  const hook = oneHook(shellHook(`echo "$TMPDIR" >scratch; echo still working; ${STUBBORN}`), { timeoutMs: 1500 });
  await expect(hook.run()).rejects.toThrow(/timed out.*: still working/);
  await expect.poll(() => hook.note("pids").split(" ").map(isRunning), PATIENCE).toEqual([false, false]);
  expect(existsSync(hook.note("scratch"))).toBe(false);
});

test("the caller's time limit shortens the deadline", async () => {
  await expect(oneHook(shellHook("sleep 20")).run(undefined, { timeoutMs: 200 })).rejects.toThrow(/timed out/);
});

test("the runs of one review share a deadline, and another review has its own", async () => {
  const hook = oneHook(shellHook(CONVERTED));
  const review = {};
  await hook.run(undefined, review);
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + 25_000);
  onTestFinished(() => clock.mockRestore());
  await expect(hook.run(undefined, review)).rejects.toThrow(/earlier runs used up the deadline/);
  await expect(hook.run(undefined, {})).resolves.toEqual([widget("v2")]);
});

test("a process that a hook leaves behind neither delays the answer nor survives", async () => {
  const hook = oneHook(shellHook(`sleep 600 & echo $! >pid; ${CONVERTED}`));
  await expect(hook.run()).resolves.toEqual([widget("v2")]);
  await expect.poll(() => isRunning(hook.note("pid")), PATIENCE).toBe(false);
});

test("beyond the bound on running hooks a review is told to retry, and later ones are served", async () => {
  const hook = oneHook(shellHook(`touch run.$$; until [ -e go ]; do sleep 0.05; done; ${CONVERTED}`));
  const started = () => readdirSync(join(hook.folder, "hooks")).filter((name) => name.startsWith("run.")).length;
  const running = [hook.run(), hook.run()];
  await expect.poll(started, PATIENCE).toBe(2);
  await expect(hook.run(undefined, { timeoutMs: 300 })).rejects.toMatchObject({ retryAfter: 1 });
  expect(started()).toBe(2);
  writeFileSync(join(hook.folder, "hooks/go"), "");
  await Promise.all(running);
  await expect(hook.run()).resolves.toEqual([widget("v2")]);
});

test("a freed slot goes to a review that is under way, and a full queue refuses at once", async () => {
  const slots = new Slots(1, 1);
  const served = [];
  await slots.acquire(0, false);
  const fresh = slots.acquire(60_000, false).then(() => served.push("fresh"));
  expect(await slots.acquire(60_000, false)).toBe(false);
  const underWay = slots.acquire(60_000, true).then(() => served.push("under way"));
  slots.release();
  await underWay;
  slots.release();
  await fresh;
  expect(served).toEqual(["under way", "fresh"]);
});

test("a limit that is no number is refused when the hooks are defined", () => {
  expect(() => oneHook(shellHook(""), { timeoutMs: Number.NaN })).toThrow(/whole number/);
});

test("interrupting a command ends its hook and removes the temporary files", async () => {
  const scratch = tempFolder();
  const folder = folderWithHooks({
    "crds/widgets.json": JSON.stringify(crdOf(["v1", "v2"])),
    "hooks/hook": shellHook(STUBBORN),
    "widget.json": JSON.stringify(widget("v1")),
  });
  const options = { cwd: folder, env: { ...process.env, TMPDIR: scratch }, stdio: "ignore" };
  const command = spawn(process.execPath, [CLI, "convert", ".", "widget.json", "--to", "v2"], options);
  onTestFinished(() => command.kill());
  const pids = join(folder, "hooks/pids");
  await expect.poll(() => existsSync(pids), PATIENCE).toBe(true);
  command.kill("SIGINT");
  expect(await once(command, "exit")).toEqual([null, "SIGINT"]);
  await expect
    .poll(() => readFileSync(pids, "utf8").trim().split(" ").map(isRunning), PATIENCE)
    .toEqual([false, false]);
  expect(readdirSync(scratch)).toEqual([]);
});
