import { run } from "../support/cli.ts";

/** Calls the handler of the Lambda bundle in a folder with each event, in a process of its own. */
export async function invokeBundle(cwd: string, events: object[], env: NodeJS.ProcessEnv = {}) {
  const script = `const { handler } = await import("./index.mjs");
    console.error(JSON.stringify(await Promise.all(${JSON.stringify(events)}.map((event) => handler(event)))));`;
  // Standard output is the function's log.
  return JSON.parse((await run(process.execPath, ["--input-type=module", "-e", script], { cwd, env })).stderr);
}
