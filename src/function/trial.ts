import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { isOwnFile } from "./companions.ts";
import type { LoadedFunction } from "./load.ts";
import { shown } from "./locate.ts";
import { writeBundle } from "./output.ts";
import type { Release } from "./release.ts";

/** Imports the module that it is given, and reports a failure on descriptor 3, since the function may print. */
const PROGRAM = `import { writeSync } from "node:fs";
  await import(process.argv[1]).catch((error) => {
    writeSync(3, JSON.stringify({ message: String(error?.message ?? error), path: error?.code === "ENOENT" && error.path }));
  });
  process.exit();`;

function missingFile(path: string): Error {
  return new Error(
    `The function reads ${shown(path)}, which would be missing where the bundle runs. Keep it in the function's folder, ` +
      'and read it with readFileSync(new URL("./FILE", import.meta.url)), imported from "node:fs".',
  );
}

/** Loads a release in a new process, far from the function's folder, so that what would fail a cold start fails the build. */
export function tryStart(loaded: LoadedFunction, { code, companions }: Release): void {
  const outside = loaded.reads.find((path) => !isOwnFile(loaded.folder, path));
  if (outside !== undefined) throw missingFile(outside);

  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "crdshift-trial-")));
  try {
    const dir = join(scratch, "bundle");
    writeBundle(loaded, dir, new Map([["index.mjs", { content: code }], ...companions]));
    const args = ["--input-type=module", "-e", PROGRAM, pathToFileURL(join(dir, "index.mjs")).href];
    const child = spawnSync(process.execPath, args, { cwd: dir, stdio: ["ignore", "ignore", "ignore", "pipe"] });
    const ended = child.status === 0 ? undefined : `it ended with ${child.signal ?? `status ${child.status}`}`;
    const { message = ended, path } = JSON.parse(String(child.output?.[3] ?? "") || "{}");
    if (path) throw missingFile(isOwnFile(scratch, path) ? join(loaded.folder, relative(dir, path)) : path);
    if (message) throw new Error(`${shown(loaded.folder)}: the function loads here, but not as a bundle: ${message}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
