// The process that `buildAsset` starts. The answer goes to descriptor 3, since the function may print.
import { writeFileSync } from "node:fs";
import { requirePassing } from "../src/check/gate.ts";
import { bundleFunction } from "../src/function/bundle.ts";
import { loadFunction } from "../src/function/load.ts";
import type { AssetRequest, BuiltAsset } from "./build.ts";

async function build({ path, crds, check, outDir }: AssetRequest): Promise<BuiltAsset> {
  const loaded = await loadFunction(path, { crds, requireCrds: true });
  if (check) await requirePassing(loaded, { crds, wayAround: 'set "check: false"' });
  const { warnings } = await bundleFunction(loaded, { runtime: "lambda", outDir });
  return { name: loaded.name, warnings: [...loaded.warnings, ...warnings] };
}

const answer = await build(JSON.parse(process.argv[2] ?? "")).catch((error: Error) => ({ error: error.message }));
writeFileSync(3, JSON.stringify(answer));
// The function may have left a timer running.
process.exit(0);
