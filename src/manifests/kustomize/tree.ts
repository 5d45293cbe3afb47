import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { getOwn, isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { readDocuments } from "../../files/read.ts";
import { kustomizationIn, kustomizeBuild } from "../../files/render.ts";

// Which kustomizations of a repository lead to which files. All paths are real and absolute.

export interface Kustomization {
  readonly file: string;
  readonly folder: string;
  readonly content: JsonObject;
  /** Its resources, and those of the kustomizations below it. */
  readonly resources: ReadonlySet<string>;
  /** Itself, and the bases and components below it. */
  readonly parts: ReadonlySet<Kustomization>;
}

export function listIn(value: Json | undefined, key: string): Json[] {
  const list = getOwn(value, key);
  return Array.isArray(list) ? list : [];
}

/** The file or folder that an entry names, unless that is remote or missing. */
export function localPath(folder: string, entry: Json | undefined): string | undefined {
  const path = typeof entry === "string" && !entry.includes("\n") ? resolve(folder, entry) : undefined;
  return path && existsSync(path) ? realpathSync(path) : undefined;
}

export function contains(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function ancestorsOf(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...ancestorsOf(dirname(path))];
}

/** Where overlays of a file may be: in its Git repository or, without one, around the kustomization that it is in. */
function repositoryOf(file: string): string {
  const folders = ancestorsOf(file);
  const git = folders.find((folder) => existsSync(join(folder, ".git")));
  if (git) return git;
  const own = folders.slice(0, 3).findLast(kustomizationIn);
  if (own === undefined) return dirname(file);
  const current = realpathSync(".");
  return contains(current, dirname(own)) && dirname(current) !== current ? current : dirname(own);
}

function foldersBelow(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    const inner = entries.filter(
      (one) => one.isDirectory() && !one.name.startsWith(".") && one.name !== "node_modules",
    );
    return [folder, ...inner.flatMap(({ name }) => foldersBelow(join(folder, name)))];
  } catch {
    // What cannot be listed is no part of the user's repository.
    return [];
  }
}

/** One that kustomize cannot read either is no kustomization yet, as in a project's template. */
function contentOf(file: string): JsonObject {
  try {
    const value = readDocuments(file)[0]?.value;
    return isObject(value) ? value : {};
  } catch (error) {
    if ("text" in kustomizeBuild(dirname(file))) throw error;
    return {};
  }
}

/** The kustomizations in the repositories of these files, and those that they use. */
export function kustomizationsAround(files: readonly string[]): Kustomization[] {
  const found = new Map<string, Kustomization>();
  function read(folder: string): Kustomization | undefined {
    const file = kustomizationIn(folder);
    if (!file || found.has(folder)) return found.get(folder);
    const content = contentOf(file);
    const own = {
      file: realpathSync(file),
      folder,
      content,
      resources: new Set<string>(),
      parts: new Set<Kustomization>(),
    };
    found.set(folder, own);
    own.parts.add(own);
    for (const entry of ["resources", "bases", "components"].flatMap((key) => listIn(content, key))) {
      const path = localPath(folder, entry);
      const inner = path && statSync(path).isDirectory() ? read(path) : undefined;
      for (const resource of inner?.resources ?? (path ? [path] : [])) own.resources.add(resource);
      for (const part of inner?.parts ?? []) own.parts.add(part);
    }
    return own;
  }
  const oneOfEachFolder = new Map(files.map((file) => [dirname(file), file])).values();
  for (const root of new Set([...oneOfEachFolder].map(repositoryOf))) foldersBelow(root).forEach(read);
  return [...found.values()];
}

/** The files that a kustomization names as patches, each with the entry that names it. */
export function patchFilesOf({ folder, content }: Kustomization): { file: string; target?: Json }[] {
  const entries = ["patches", "patchesJson6902", "patchesStrategicMerge"].flatMap((key) => listIn(content, key));
  return entries.flatMap((entry) => {
    const file = localPath(folder, isObject(entry) ? entry.path : entry);
    return file ? { file, target: getOwn(entry, "target") } : [];
  });
}
