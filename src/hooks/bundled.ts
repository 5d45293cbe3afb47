// What "crdshift/hooks" is inside a bundle: the hooks lie beside it, and were asked when it was built.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { toCrd } from "../core/crd/crd.ts";
import { DefinitionError } from "../core/errors.ts";
import { parseJson } from "../core/json/text.ts";
import type { Json } from "../core/json/value.ts";
import type { ExternalLink } from "../core/rules/types.ts";
import { hookLinks } from "./links.ts";
import { type HookOptions, type HooksManifest, MANIFEST_FILE } from "./types.ts";

let unclaimed: HooksManifest["calls"] | undefined;

/** The folder that the author named means nothing here: the calls for a CRD are told apart by their order. */
export function hooks(crd: object, _dir: string | URL, options: HookOptions = {}): ExternalLink[] {
  const { name, group } = toCrd(crd);
  const root = dirname(fileURLToPath(import.meta.url));
  unclaimed ??= (JSON.parse(readFileSync(join(root, MANIFEST_FILE), "utf8")) as HooksManifest).calls;
  const call = unclaimed.find((candidate) => candidate.crd === name);
  if (!call) throw new DefinitionError(`${name}: hooks() was not called like this when the bundle was built.`);
  unclaimed = unclaimed.filter((candidate) => candidate !== call);

  const snapshots = new Map<string, Json[]>();
  for (const snapshot of new Set(call.routes.flatMap((route) => route.hops.flatMap((hop) => hop.snapshots)))) {
    const list = parseJson(readFileSync(join(root, call.snapshotsDir, `${snapshot}.json`), "utf8"));
    snapshots.set(snapshot, (list as { items: Json[] }).items);
  }
  const site = { dir: join(root, call.dir), frameworkDir: root, imagePaths: call.imagePaths };
  return hookLinks(group, call.routes, { ...site, snapshot: (wanted) => snapshots.get(wanted) ?? [] }, options);
}
