// The process that bundleFunctionSync starts: the request is on standard input, the answer goes to descriptor 3.
import { writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { bundleFunction } from "./bundle.ts";
import type { SyncBundle, SyncBundleOptions } from "./bundle-sync.ts";
import { loadFunction } from "./load.ts";

async function serveRequest(): Promise<SyncBundle> {
  const { path, options } = (await json(process.stdin)) as { path: string; options: SyncBundleOptions };
  const loaded = await loadFunction(path, { crds: options.crds, requireCrds: true });
  const bundle = await bundleFunction(loaded, options);
  const kinds = loaded.conversions.map(({ kind }) => kind);
  return { ...bundle, name: loaded.name, kinds, warnings: [...loaded.warnings, ...bundle.warnings] };
}

const answer = await serveRequest().then(
  (bundle) => ({ bundle }),
  (error: Error) => ({ error: error.message }),
);
writeFileSync(3, JSON.stringify(answer));
// The function may have left a timer running.
process.exit(0);
