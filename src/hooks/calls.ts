import { toCrd } from "../core/crd/crd.ts";
import type { ExternalLink } from "../core/rules/links.ts";
import { bundledCall } from "./bundled.ts";
import { type DiscoveredFolder, discoverHooks, findHooksDir, routesFor } from "./discover.ts";
import { hookLinks } from "./links.ts";
import type { HookOptions, HookRoute } from "./types.ts";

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
