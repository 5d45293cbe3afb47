import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { BundleOptions, FunctionBundle } from "./bundle.ts";
import { PACKAGE_ROOT } from "./package.ts";

export interface SyncBundleOptions extends BundleOptions {
  readonly crds?: readonly string[];
}

export interface SyncBundle extends FunctionBundle {
  readonly name: string;
  readonly kinds: string[];
  /** Those of loading and of bundling. */
  readonly warnings: string[];
}

/** Loads a function, refuses a stale one and bundles it, in a child process, for callers that cannot wait for a promise. */
export function bundleFunctionSync(path: string, options: SyncBundleOptions): SyncBundle {
  // The options may hold a secret, so they stay off the command line. The answer has a pipe of its own, since the
  // function may print.
  const child = spawnSync(process.execPath, [join(PACKAGE_ROOT, "dist/src/function/bundle-child.js")], {
    input: JSON.stringify({ path, options }),
    stdio: ["pipe", 2, 2, "pipe"],
    encoding: "utf8",
  });
  const answer = child.output?.[3];
  if (!answer) {
    const cause = child.error?.message ?? child.signal ?? `status ${child.status}`;
    throw new Error(`${path}: the process that bundles the function ended without an answer (${cause}).`);
  }
  const { error, bundle } = JSON.parse(answer);
  if (error !== undefined) throw new Error(error);
  return bundle;
}
