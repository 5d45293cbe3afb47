import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { isAbsolute, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import type { LoadedFunction } from "./load.ts";
import { isWithin, shown } from "./locate.ts";
import { writeBundle } from "./output.ts";
import type { BuiltRelease } from "./release.ts";

/** Imports the module that it is given, and reports a failure on descriptor 3, since the function may print. */
const PROGRAM = `import fs, { writeSync } from "node:fs";
  import { syncBuiltinESMExports } from "node:module";
  // Where Node 20.20 would throw, a file that may not be read is one that does not exist.
  const { existsSync } = fs;
  fs.existsSync = (path) => { try { return existsSync(path); } catch { return false; } };
  syncBuiltinESMExports();
  await import(process.argv[1]).catch((error) => {
    const path = error?.code === "ENOENT" ? error.path : error?.permission === "FileSystemRead" && error.resource;
    writeSync(3, JSON.stringify({ message: String(error?.message ?? error), path }));
  });
  process.exit();`;

/** Node's flags under which a program may read only this folder, so that an absolute path of this machine fails too. */
function readingOnly(folder: string): string[] {
  const permission = process.allowedNodeEnvironmentFlags.has("--permission")
    ? "--permission"
    : "--experimental-permission";
  const rest = ["--allow-child-process", "--allow-worker", "--allow-net"];
  const allowed = rest.filter((flag) => process.allowedNodeEnvironmentFlags.has(flag));
  return [permission, `--allow-fs-read=${folder}`, "--allow-fs-write=*", ...allowed];
}

function missingFile(path: string): Error {
  return new Error(
    `The function reads ${shown(path)}, which would be missing where the bundle runs. Keep it in the function's folder, ` +
      'neither hidden nor among the tests, and name it as new URL("./FILE", import.meta.url).',
  );
}

/** Loads a release in a new process, far from the function's folder, so that what would fail a cold start fails the build. */
export function tryStart(loaded: LoadedFunction, { code, companions }: BuiltRelease): void {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "crdshift-trial-")));
  try {
    const dir = join(scratch, "bundle");
    writeBundle(loaded, dir, new Map([...companions, ["index.mjs", { content: code }]]));
    const args = [
      ...readingOnly(scratch),
      "--input-type=module",
      "-e",
      PROGRAM,
      pathToFileURL(join(dir, "index.mjs")).href,
    ];
    const child = spawnSync(process.execPath, args, {
      cwd: scratch,
      env: { ...process.env, NODE_OPTIONS: "" },
      stdio: ["ignore", "ignore", "ignore", "pipe"],
    });
    const ended = child.status === 0 ? undefined : `it ended with ${child.signal ?? `status ${child.status}`}`;
    const { message = ended, path } = JSON.parse(String(child.output?.[3] ?? "") || "{}");
    if (path)
      throw missingFile(isAbsolute(path) && isWithin(scratch, path) ? join(loaded.folder, relative(dir, path)) : path);
    if (message) throw new Error(`${shown(loaded.folder)}: the function loads here, but not as a bundle: ${message}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
