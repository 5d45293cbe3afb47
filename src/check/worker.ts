import { workerData } from "node:worker_threads";
import { loadFunction } from "../function/load.ts";
import { serveJobs } from "../function/threads.ts";
import { checkKind } from "./kind.ts";
import type { ThreadSetup } from "./threads.ts";

// The entry of each thread of a check.

const { path, crds, runs, seed }: ThreadSetup = workerData;
const loaded = await loadFunction(path, { crds });
serveJobs((name: string, onStep) => {
  const conversion = loaded.conversions.find(({ crd }) => crd.name === name);
  if (conversion === undefined) throw new Error(`${path} no longer converts ${name}. Run the check again.`);
  return checkKind(conversion, loaded, { runs, seed }, onStep);
});
