import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { DefinitionError } from "../core/errors.ts";
import { parseJson } from "../core/json/text.ts";
import type { JsonObject } from "../core/json/value.ts";
import { memoized } from "../core/lazy.ts";
import { type HookFolder, type HookRoute, type HooksManifest, MANIFEST_FILE } from "./types.ts";

let unclaimed: HooksManifest["calls"] | undefined;

/**
 * In a bundle, what the next call of `hooks` for a CRD found when that was built; elsewhere undefined. The folder that
 * the author named means nothing there, so the calls for a CRD are told apart by their order.
 */
export function bundledCall(crdName: string): { folder: HookFolder; routes: readonly HookRoute[] } | undefined {
  const root = dirname(fileURLToPath(import.meta.url));
  if (!existsSync(join(root, MANIFEST_FILE))) return undefined;
  const read = (path: string): unknown => parseJson(readFileSync(join(root, path), "utf8"));
  unclaimed ??= (read(MANIFEST_FILE) as HooksManifest).calls;
  const call = unclaimed.find(({ crd }) => crd === crdName);
  if (!call) throw new DefinitionError(`${crdName}: hooks() was not called like this when the bundle was built.`);
  unclaimed = unclaimed.filter((other) => other !== call);

  const { dir, snapshotsDir, imagePaths, routes } = call;
  const snapshot = memoized((id) => read(`${snapshotsDir}/${id}.json`) as JsonObject[]);
  return { folder: { dir: join(root, dir), frameworkDir: root, imagePaths, snapshot }, routes };
}
