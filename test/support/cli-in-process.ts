import { AsyncLocalStorage } from "node:async_hooks";
import { createRequire } from "node:module";
import { join } from "node:path";
import { type Outcome, ROOT } from "./cli.ts";

const current = new AsyncLocalStorage<Outcome>();

for (const [owner, method, stream, end] of [
  [process.stdout, "write", "stdout", ""],
  [console, "error", "stderr", "\n"],
] as const) {
  const original = owner[method].bind(owner);
  owner[method] = (...words) => {
    const outcome = current.getStore();
    if (!outcome) return original(...words);
    outcome[stream] += words[0] + end;
    return true;
  };
}

/** Runs the built command in this process, which saves loading the Kubernetes client's thousand modules each time. */
export async function crdshiftInProcess(args: string[]): Promise<Outcome> {
  const { main } = createRequire(import.meta.url)(join(ROOT, "dist/src/cli/main.js"));
  const outcome: Outcome = { status: null, stdout: "", stderr: "" };
  outcome.status = await current.run(outcome, () => main(args));
  return outcome;
}
