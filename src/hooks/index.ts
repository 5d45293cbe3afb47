import { dirname, isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExternalLink } from "../core/rules/links.ts";
import { HookCalls } from "./calls.ts";
import type { HookOptions } from "./types.ts";

export type { HookOptions };

/** The folder of the module that called `hooks`. */
function callerDir(): string {
  const { prepareStackTrace } = Error;
  try {
    const trace: { stack?: NodeJS.CallSite[] } = {};
    Error.prepareStackTrace = (_, sites) => sites;
    Error.captureStackTrace(trace, hooks);
    const file = trace.stack?.map((site) => site.getFileName()).find(Boolean) ?? "";
    if (file.startsWith("file:")) return dirname(fileURLToPath(file));
    return isAbsolute(file) ? dirname(file) : process.cwd();
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}

/**
 * The links that the shell-operator hooks in `dir` offer for a CRD, to be given to `conversion` alone or among others.
 * A relative `dir` starts at the calling module's folder. Call it while the function's module loads: that is when a
 * bundle learns of the hooks and takes them in.
 *
 * @example
 * export default [conversion(cronTab, hooks(cronTab, "hooks"))];
 */
export function hooks(crd: object, dir: string | URL, options: HookOptions = {}): ExternalLink[] {
  const calls = new HookCalls();
  const links = calls.links(callerDir(), crd, dir, options);
  for (const warning of calls.warnings) console.warn(`warning: ${warning}`);
  return links;
}
