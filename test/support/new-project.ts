import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readCrds } from "../../src/files/crds.ts";
import { generateModules } from "../../src/scaffold/generate/module.ts";
import { ROOT, tempFolder } from "./cli.ts";

/** A folder with the example function of `crdshift init`, which the manual's commands name. */
export function newProject(folder = tempFolder()) {
  const widgets = join(folder, "functions/widgets");
  cpSync(join(ROOT, "assets/init/functions/widgets"), widgets, { recursive: true });
  for (const { fileName, source } of generateModules(readCrds([join(widgets, "crds")])))
    writeFileSync(join(widgets, fileName), source);
  return folder;
}
