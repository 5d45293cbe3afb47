import type { JsonObject } from "../core/json/value.ts";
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

/** Every CRD in these files and folders, also among other documents and in lists. There may be none. */
export function readCrds(paths: readonly string[]): CrdFile[] {
  return listFiles(paths).flatMap((path) => {
    const text = readText(path);
    // A folder may hold files that are none of our business, such as a chart's other templates.
    if (!paths.includes(path) && !text.includes(KIND)) return [];
    const file = displayName(path);
    return parseDocuments(text, file)
      .flatMap(({ value }) => resourcesOf(value))
      .filter(({ object }) => isCrd(object))
      .map(({ object }) => ({ manifest: object, file }));
  });
}
