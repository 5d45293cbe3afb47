import { parentPort, workerData } from "node:worker_threads";
import { loadFunction } from "../../build/load.ts";
import { checkKind } from "./kind.ts";
import type { ThreadMessage, ThreadSetup } from "./threads.ts";

// The entry of each thread of a check.

const { path, crds, runs, seed, names, next }: ThreadSetup = workerData;
const tell = (message: ThreadMessage): void => parentPort?.postMessage(message);
const loaded = await loadFunction(path, { crds });
for (let index = Atomics.add(next, 0, 1); index < names.length; index = Atomics.add(next, 0, 1)) {
  const conversion = loaded.conversions.find(({ crd }) => crd.name === names[index]);
  if (conversion === undefined) throw new Error(`${path} no longer converts ${names[index]}. Run the check again.`);
  tell({ index, result: await checkKind(conversion, loaded, { runs, seed }, (step) => tell({ index, step })) });
}
