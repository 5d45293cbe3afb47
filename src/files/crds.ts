import { isXrd, XRD_KIND } from "../core/crd/xrd.ts";
import type { JsonObject } from "../core/json/value.ts";
import { lazy } from "../core/lazy.ts";
import { displayName, listFiles, parseDocuments, readText } from "./read.ts";
import { resourcesOf } from "./resources.ts";

export interface CrdFile {
  readonly manifest: JsonObject;
  readonly file: string;
}

const KIND = "CustomResourceDefinition";

function isCrd({ apiVersion, kind }: JsonObject): boolean {
  return kind === KIND && String(apiVersion).startsWith("apiextensions.k8s.io/");
}

export interface CrdText {
  readonly text: string;
  readonly file: string;
}

export function parseCrds({ text, file }: CrdText): CrdFile[] {
  return parseDocuments(text, file)
    .flatMap(({ value }) => resourcesOf(value))
    .filter(({ object }) => isCrd(object) || isXrd(object))
    .map(({ object }) => ({ manifest: object, file }));
}

/** A file that may hold CRDs. Parsing a large one takes a second, so that waits until it is asked for. */
export interface CrdSource extends CrdText {
  /** False only if the file surely defines no kind with this plural. */
  mayDefine(plural: string): boolean;
  crds(): CrdFile[];
}

const PLURAL = /\bplural["']?\s*:\s*["']?([a-z0-9-]*)/g;

export function crdSources(paths: readonly string[]): CrdSource[] {
  return listFiles(paths).flatMap((path) => {
    const text = readText(path);
    // A folder may hold files that are none of our business, such as a chart's other templates.
    if (!paths.includes(path) && !text.includes(KIND) && !text.includes(XRD_KIND)) return [];
    const file = displayName(path);
    const plurals = Array.from(text.matchAll(PLURAL), ([, plural]) => plural);
    // A plural is empty here if it is written as an alias.
    const mayDefine = (plural: string): boolean =>
      plurals.length === 0 || plurals.includes("") || plurals.includes(plural);
    return { text, file, mayDefine, crds: lazy(() => parseCrds({ text, file })) };
  });
}

/** Every CRD and XRD in these files and folders, also among other documents and in lists. There may be none. */
export function readCrds(paths: readonly string[]): CrdFile[] {
  return crdSources(paths).flatMap((source) => source.crds());
}
