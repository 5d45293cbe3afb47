import { existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { isObject } from "../../core/json/value.ts";
import { readCrds } from "../../files/crds.ts";
import { readDocuments } from "../../files/read.ts";
import { PACKAGE_ROOT } from "../../function/package.ts";
import { generateModules } from "../generate/module.ts";
import {
  dependencySpec,
  isStub,
  ownFiles,
  ownManifest,
  type PackageJson,
  packageJson,
  packOwnCopy,
} from "./package.ts";

export interface ProjectOptions {
  /** Where the project gets crdshift from, instead of a packed copy of the running one. */
  readonly package?: string;
  readonly cdk: boolean;
}

const TEMPLATES = "assets/init";
const EXAMPLE = "functions/widgets";
/** A new repository often has these already, and the project works without ours. */
const OPTIONAL = ["README.md", ".gitignore"];

function readStub(file: string): PackageJson | undefined {
  const manifest = existsSync(file) ? readDocuments(file)[0]?.value : undefined;
  return isObject(manifest) && isStub(manifest) ? manifest : undefined;
}

/** The files of a new project in `folder`, by path. It throws if one of the author's is in the way. */
export function planProject(folder: string, options: ProjectOptions): Map<string, string | Uint8Array> {
  if (existsSync(folder) && !statSync(folder).isDirectory()) throw new Error(`${folder} is a file. Name a folder.`);
  const files = new Map<string, string | Uint8Array>();
  for (const path of ownFiles(TEMPLATES)) {
    // npm leaves a .gitignore out of a package.
    files.set(
      path.slice(TEMPLATES.length + 1).replace(/^gitignore$/, ".gitignore"),
      readFileSync(join(PACKAGE_ROOT, path)),
    );
  }
  for (const { fileName, source } of generateModules(readCrds([join(PACKAGE_ROOT, TEMPLATES, EXAMPLE, "crds")]))) {
    files.set(`${EXAMPLE}/${fileName}`, source);
  }
  const stub = readStub(join(folder, "package.json"));
  const vendored = options.package === undefined && !stub ? `vendor/crdshift-${ownManifest().version}.tgz` : undefined;
  const spec = options.package === undefined ? vendored && `file:${vendored}` : dependencySpec(options.package, folder);
  files.set("package.json", packageJson({ name: basename(resolve(folder)), spec, cdk: options.cdk, stub }));
  if (vendored) files.set(vendored, packOwnCopy());

  const exists = (name: string): boolean => lstatSync(join(folder, name), { throwIfNoEntry: false }) !== undefined;
  for (const name of OPTIONAL.filter(exists)) files.delete(name);
  const obstacles = [...files.keys()].filter((name) => exists(name) && !(stub && name === "package.json"));
  if (obstacles.length > 0) {
    throw new Error(
      `Nothing was written, since ${folder} already has ${obstacles.sort().join(", ")}. ` +
        'Name a new folder, or add a function to this one with "crdshift scaffold".',
    );
  }
  return new Map([...files].map(([name, content]) => [join(folder, name), content]));
}
