import { parentPort, workerData } from "node:worker_threads";
import { loadFunction } from "../../build/load.ts";
import { type CrdManifest, crdName } from "../../core/crd/manifest.ts";
import { checkKind } from "./kind.ts";
import { type ThreadMessage, type ThreadSetup, takeTurns } from "./threads.ts";

// The entry of each further thread of a check.

const { path, crds, runs, seed, manifests, next }: ThreadSetup = workerData;
const { conversions } = await loadFunction(path, { crds });
for (const index of takeTurns(next, manifests.length)) {
  const manifest = manifests[index] as CrdManifest;
  const conversion = conversions.find(({ crd }) => crd.name === crdName(manifest));
  if (conversion === undefined)
    throw new Error(`${path} no longer converts ${crdName(manifest)}. Run the check again.`);
  parentPort?.postMessage([index, await checkKind({ conversion, manifest }, { runs, seed })] satisfies ThreadMessage);
}
