import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/cli.ts";

/** Stands in for `npm install` where there is no network: links this checkout and its tools, but not the CDK. */
export function linkPackages(project: string): void {
  mkdirSync(join(project, "node_modules"));
  symlinkSync(ROOT, join(project, "node_modules/crdshift"));
  for (const name of [".bin", "@types", "vitest"])
    symlinkSync(join(ROOT, "node_modules", name), join(project, "node_modules", name));
}
