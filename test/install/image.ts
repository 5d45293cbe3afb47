import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { tempFolder } from "../support/cli.ts";
import { startDaemon, untilUp } from "../support/daemon.ts";

/** Does without Docker what the folder's Dockerfile says of files: its COPY lines go into `root`. */
export function unpackImage(folder: string, root: string) {
  const dockerfile = readFileSync(join(folder, "Dockerfile"), "utf8");
  const argumentsOf = (name: string): string[][] =>
    [...dockerfile.matchAll(new RegExp(`^${name} (.*)$`, "gm"))].map(([, list]) => JSON.parse(list));
  for (const [from, to] of argumentsOf("COPY")) cpSync(join(folder, from), join(root, to), { recursive: true });
  const workdir = join(root, /^WORKDIR (.*)$/m.exec(dockerfile)[1]);
  return { workdir, command: argumentsOf("CMD")[0] };
}

/** Runs the server of such an image. */
export async function runImage(folder: string, env: NodeJS.ProcessEnv = {}) {
  const root = tempFolder();
  const { workdir, command } = unpackImage(folder, root);
  const args = ["-c", 'cd "$0" && exec "$@"', workdir, ...command];
  const daemon = startDaemon("/bin/sh", args, { PORT: "0", ...env, HOST: "127.0.0.1" });
  onTestFinished(() => daemon.stop());
  const [line] = await untilUp("The image", daemon, () => daemon.output().match(/^.*"event":"listening".*\n/m));
  const { port, metricsPort } = JSON.parse(line);
  return { root, daemon, port, metricsPort };
}
