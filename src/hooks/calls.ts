import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { toCrd } from "../core/crd/crd.ts";
import { DefinitionError } from "../core/errors.ts";
import { parseJson } from "../core/json/text.ts";
import type { JsonObject } from "../core/json/value.ts";
import { memoized } from "../core/lazy.ts";
import type { ExternalLink } from "../core/rules/links.ts";
import { type DiscoveredFolder, discoverHooks, findHooksDir, routesFor } from "./discover.ts";
import { hookLinks } from "./links.ts";
import { type HookFolder, type HookOptions, type HookRoute, type HooksManifest, MANIFEST_FILE } from "./types.ts";

let unclaimed: HooksManifest["calls"] | undefined;

/**
 * In a bundle, what the next call of `hooks` for a CRD found when that was built; elsewhere undefined. The folder that
 * the author named means nothing there, so the calls for a CRD are told apart by their order.
 */
function bundledCall(crdName: string): { folder: HookFolder; routes: readonly HookRoute[] } | undefined {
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

/** One call of `hooks` by a function. */
export interface HookCall {
  readonly crd: string;
  readonly folder: DiscoveredFolder;
  readonly routes: readonly HookRoute[];
}

/** Answers a function's calls of `hooks`, and remembers them so that a bundle can take the hooks along. */
export class HookCalls {
  readonly calls: HookCall[] = [];
  readonly warnings: Set<string> = new Set();
  readonly #folders: Map<string, DiscoveredFolder> = new Map();

  /** Each folder's hooks are asked once, however many CRDs they convert. */
  discover(dir: string, callerDir: string, options: HookOptions = {}): DiscoveredFolder {
    const key = JSON.stringify([dir, options.env]);
    const folder = this.#folders.get(key) ?? discoverHooks(dir, callerDir, options);
    this.#folders.set(key, folder);
    return folder;
  }

  /** `hooks`, as called by a module in `callerDir`. */
  links(callerDir: string, source: object, dir: string | URL, options: HookOptions = {}): ExternalLink[] {
    const crd = toCrd(source);
    const bundled = bundledCall(crd.name);
    if (bundled) return hookLinks(crd.group, bundled.routes, bundled.folder, options);
    const folder = this.discover(findHooksDir(dir, callerDir), callerDir, options);
    const { routes, warnings } = routesFor(crd, folder);
    for (const warning of warnings) this.warnings.add(warning);
    this.calls.push({ crd: crd.name, folder, routes });
    return hookLinks(crd.group, routes, folder, options);
  }
}
