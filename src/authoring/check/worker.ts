import { parentPort, workerData } from "node:worker_threads";
import { loadFunction } from "../../build/load.ts";
import { checkKind } from "./kind.ts";
import { type ThreadMessage, type ThreadSetup, takeTurns } from "./threads.ts";

// The entry of each further thread of a check.

const { path, crds, runs, seed, names, next }: ThreadSetup = workerData;
const loaded = await loadFunction(path, { crds });
for (const index of takeTurns(next, names.length)) {
  const conversion = loaded.conversions.find(({ crd }) => crd.name === names[index]);
  if (conversion === undefined) throw new Error(`${path} no longer converts ${names[index]}. Run the check again.`);
  parentPort?.postMessage([index, await checkKind(conversion, loaded, { runs, seed })] satisfies ThreadMessage);
}
