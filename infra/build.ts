import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../src/function/package.ts";

export interface AssetRequest {
  readonly path: string;
  readonly crds?: readonly string[];
  readonly check: boolean;
  readonly outDir: string;
}

export interface BuiltAsset {
  readonly name: string;
  /** Those of loading and of bundling. */
  readonly warnings: string[];
}

/** Loads a function, checks it and bundles it for Lambda. That happens in a child process, since a construct cannot wait for a promise. */
export function buildAsset(request: AssetRequest): BuiltAsset {
  const args = [join(PACKAGE_ROOT, "dist/infra/build-process.js"), JSON.stringify(request)];
  const child = spawnSync(process.execPath, args, { stdio: ["ignore", 2, 2, "pipe"], encoding: "utf8" });
  if (!child.output?.[3]) {
    const cause = child.error?.message ?? child.signal ?? `status ${child.status}`;
    throw new Error(`${request.path}: the process that bundles the function ended without an answer (${cause}).`);
  }
  const answer = JSON.parse(child.output[3]);
  if ("error" in answer) throw new Error(answer.error);
  return answer;
}
