import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Crd } from "../core/crd/crd.ts";
import { DefinitionError, defining } from "../core/errors.ts";
import type { JsonObject } from "../core/json/value.ts";
import { askConfig, readConfig } from "./config.ts";
import { type ListedFile, listFolder } from "./listing.ts";
import { hookEnvironment } from "./process.ts";
import { planRoutes } from "./routes.ts";
import { readSnapshot } from "./snapshots.ts";
import type { HookFolder, HookHop, HookOptions, HookRoute, HookSite } from "./types.ts";

const MAX_SCRIPT_BYTES = 1024 * 1024;
/** A file at such a path is no hook, even if it is executable. */
const NO_HOOK = /(^|\/)(\.|lib\/|node_modules\/)|\.(ya?ml|json|md|txt)$/;

export interface HookFile extends ListedFile {
  /** Its text, unless it is binary or very large. */
  readonly script?: string;
}

/** Every file below a folder of hooks, hooks and their libraries alike. */
function listHookFiles(dir: string): HookFile[] {
  return listFolder(dir, (path) => /(^|\/)(\.git|__pycache__)\/?$/.test(path)).map((file) => {
    const text = file.size <= MAX_SCRIPT_BYTES ? readFileSync(join(dir, file.path), "utf8") : undefined;
    return { ...file, script: text?.includes("\0") ? undefined : text };
  });
}

/** A folder whose hooks have been asked for their configuration. */
export interface DiscoveredFolder extends HookFolder {
  readonly files: readonly HookFile[];
  readonly hops: readonly HookHop[];
  readonly warnings: readonly string[];
}

/** A relative path starts at the folder of the module that names it, or failing that at the working directory. */
export function findHooksDir(dir: string | URL, callerDir: string): string {
  if (typeof dir !== "string" && !(dir instanceof URL)) {
    throw new DefinitionError('hooks() needs the folder of the hooks, as in hooks(crd, "hooks").');
  }
  const path = dir instanceof URL || dir.startsWith("file:") ? fileURLToPath(dir) : dir;
  // The pathname of a URL, as in new URL("hooks", import.meta.url).pathname, spells a space as %20.
  const decoded = path.replace(/(%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
  const candidates = [resolve(callerDir, path), resolve(path), resolve(callerDir, decoded)];
  const found = candidates.find((candidate) => statSync(candidate, { throwIfNoEntry: false })?.isDirectory());
  if (found) return found;
  throw new DefinitionError(`${candidates[0]} is not a folder. hooks() takes the folder that holds the executables.`);
}

function inspect(
  site: HookSite,
  { path, script }: HookFile,
  options: HookOptions,
): { hops: HookHop[]; ignored: string[] } {
  if (/^(#!.*\r\n|\uFEFF#!)/.test(script ?? "")) {
    throw new DefinitionError(
      "it cannot start with CRLF line ends or a byte-order mark. Save it as plain UTF-8 with LF.",
    );
  }
  const config = askConfig(join(site.dir, path), hookEnvironment(site, options));
  return config === undefined ? { hops: [], ignored: [] } : readConfig(path, config);
}

/** Asks each hook for its configuration. Snapshots lie in `snapshots/` beside the folder, or else in `callerDir`. */
export function discoverHooks(dir: string, callerDir: string, options: HookOptions): DiscoveredFolder {
  const files = listHookFiles(dir);
  const site: HookSite = {
    dir,
    frameworkDir: join(dirname(createRequire(import.meta.url).resolve("crdshift/package.json")), "assets"),
    imagePaths: files.some(({ script }) => /[\s"'=-]\/(shell_lib\.sh|frameworks\/shell\/|hooks\/)/.test(script ?? "")),
  };
  const snapshotFolders = [dirname(dir), callerDir].map((folder) => join(folder, "snapshots"));
  const snapshots = new Map<string, JsonObject[]>();
  const hops: HookHop[] = [];
  const warnings: string[] = [];
  for (const file of files.filter(({ path }) => !NO_HOOK.test(path))) {
    const where = `hook ${file.path}`;
    if (!file.executable) {
      if (file.script?.startsWith("#!"))
        warnings.push(`${where} is not executable, and is ignored. If it is a hook, run chmod +x on it.`);
      continue;
    }
    defining(where, () => {
      const found = inspect(site, file, options);
      for (const snapshot of found.hops.flatMap((hop) => hop.snapshots)) {
        if (!snapshots.has(snapshot.id)) snapshots.set(snapshot.id, readSnapshot(snapshot, snapshotFolders));
      }
      hops.push(...found.hops);
      if (found.ignored.length > 0)
        warnings.push(`${where}: only conversion bindings run. Ignored: ${found.ignored.join(", ")}.`);
      else if (found.hops.length === 0)
        warnings.push(`${where} declares no conversion, and is ignored. A library belongs in lib/.`);
    });
  }
  return { ...site, files, hops, warnings, snapshot: (id) => snapshots.get(id) ?? [] };
}

/** The folder's routes for one CRD, of which there must be some. */
export function routesFor(crd: Crd, folder: DiscoveredFolder): { routes: HookRoute[]; warnings: string[] } {
  const plan = planRoutes(crd, folder.hops);
  const warnings = [...folder.warnings, ...plan.warnings];
  if (plan.routes.length > 0) return { routes: plan.routes, warnings };
  throw noRoutes(crd.name, folder, warnings);
}

/** Says that no hook converts `what`, with all that may explain it. */
export function noRoutes(what: string, { dir, hops }: DiscoveredFolder, warnings: readonly string[]): DefinitionError {
  const names = [...new Set(hops.map(({ crdName }) => crdName))];
  const offered =
    names.length > 0
      ? `The bindings there have the crdName ${names.join(", ")}.`
      : "A hook is an executable that answers --config.";
  return new DefinitionError([`No hook in ${dir} converts ${what}. ${offered}`, ...warnings].join("\n"));
}
