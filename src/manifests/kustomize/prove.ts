import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { isMereSpelling } from "../../compare/spelling.ts";
import { differences } from "../../core/json/diff.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { withoutPreserved } from "../../core/preserve/stored/annotations.ts";
import { parseDocuments } from "../../files/read.ts";
import { kustomizeBuild } from "../../files/render.ts";
import { type ConvertSettings, conversionOf, convertObject, objectName, splitApiVersion } from "../convert-object.ts";
import { ancestorsOf, contains, type Kustomization, patchFilesOf } from "./tree.ts";

// Has the real kustomize build each kustomization before and after the change, which is made in a copy.

/** The copy is made of links, which kustomize would otherwise refuse to follow. */
const FLAGS = ["--load-restrictor", "LoadRestrictionsNone"];

export type Verdict = { readonly differs: string } | { readonly unproven: string } | undefined;

/** Copies the folders on the way to these paths, with the new contents and with links to everything else. */
function mirror(root: string, copy: string, paths: readonly string[], changed: ReadonlyMap<string, Buffer>): void {
  mkdirSync(copy, { recursive: true });
  for (const name of readdirSync(root)) {
    const [path, target] = [join(root, name), join(copy, name)];
    const below = paths.filter((one) => one !== path && contains(path, one));
    const content = changed.get(path);
    if (content) writeFileSync(target, content);
    else if (below.length > 0) mirror(path, target, below, changed);
    else symlinkSync(path, target);
  }
}

function objectsIn(text: string): Map<string, JsonObject> {
  const objects = parseDocuments(text, "the output of kustomize").map(({ value }) => value as JsonObject);
  return new Map(objects.map((one) => [`${splitApiVersion(String(one.apiVersion)).group} ${objectName(one)}`, one]));
}

async function firstChange(before: string, after: string, settings: ConvertSettings): Promise<string | undefined> {
  const [old, next] = [objectsIn(before), objectsIn(after)];
  for (const [key, object] of new Map([...next, ...old])) {
    const result = next.get(key);
    if (!result || !old.has(key)) return `${objectName(object)} would ${result ? "appear" : "vanish"}`;
    const conversion = result.apiVersion === object.apiVersion ? undefined : conversionOf(object, settings);
    const lenient = { ...settings, preserve: false, manifestOf: undefined };
    const expected = conversion ? ((await convertObject(conversion, object, lenient)).value as JsonObject) : object;
    const changes = differences(withoutPreserved(expected), withoutPreserved(result), "byIndex");
    const change = changes.find((one) => !isMereSpelling(one));
    if (change) return `${objectName(object)} would differ from its conversion in ${change.place}`;
  }
  return undefined;
}

/** Whether a kustomization, with these new contents of files, builds the conversion of what it builds today. */
export async function prove(
  own: Kustomization,
  changed: ReadonlyMap<string, Buffer>,
  settings: ConvertSettings,
): Promise<Verdict> {
  const before = kustomizeBuild(own.folder, FLAGS);
  if ("failure" in before) return { unproven: before.failure };
  const parts = [...own.parts].flatMap((part) => [part.file, ...patchFilesOf(part).map(({ file }) => file)]);
  const paths = [...parts, ...own.resources];
  const root = ancestorsOf(own.file).find((folder) => paths.every((path) => contains(folder, path))) as string;
  const copy = mkdtempSync(join(tmpdir(), "crdshift-kustomize-"));
  try {
    mirror(root, copy, paths, changed);
    const after = kustomizeBuild(join(copy, relative(root, own.folder)), FLAGS);
    const differs =
      "failure" in after ? after.failure.replaceAll(copy, root) : await firstChange(before.text, after.text, settings);
    return differs === undefined ? undefined : { differs };
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
