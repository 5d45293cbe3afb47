import { existsSync } from "node:fs";
import { join } from "node:path";
import { DefinitionError } from "../core/errors.ts";
import { getOwn, isObject, type Json } from "../core/json/value.ts";
import { readDocuments } from "../files/read.ts";

/** The objects in `<name>.json` of the first of these folders that has it. */
export function readSnapshot(name: string, folders: readonly string[]): Json[] {
  if (/[/\\]/.test(name)) {
    throw new DefinitionError(
      `the snapshot ${JSON.stringify(name)} cannot be a file. Name its binding without a slash.`,
    );
  }
  const files = folders.map((folder) => join(folder, `${name}.json`));
  const file = files.find(existsSync);
  const advice = `Save the objects there with "kubectl get KIND -o json"`;
  if (file === undefined) {
    throw new DefinitionError(
      `the snapshot ${files[0]} is missing. A function has no cluster, so a snapshot is a file deployed with it. ${advice}.`,
    );
  }
  const documents = readDocuments(file).map(({ value }) => value);
  const objects = documents.flatMap((value) => {
    const items = getOwn(value, "items");
    return Array.isArray(items) && String(getOwn(value, "kind") ?? "List").endsWith("List") ? items : value;
  });
  if (documents.length > 0 && objects.every(isObject)) return objects;
  throw new DefinitionError(`the snapshot ${file} holds neither a List nor an object. ${advice}.`);
}
