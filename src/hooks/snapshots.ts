import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DefinitionError } from "../core/errors.ts";
import { parseJson, stringifyJson } from "../core/json/text.ts";
import { getOwn, isObject, type Json, type JsonObject } from "../core/json/value.ts";
import { readDocuments } from "../files/read.ts";
import { withExactIntegers } from "./integers.ts";
import type { HookSnapshot } from "./types.ts";

/** The objects in `<name>.json` of the first of these folders that has it. */
function readObjects(name: string, folders: readonly string[]): Json[] {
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

/** The result for each object, as shell-operator gives it: null if the filter has none, and a list if it has several. */
function applyFilter(name: string, jqFilter: string, objects: readonly Json[]): Json[] {
  // The line breaks end a comment in the filter.
  const program = `[.[] | [\n${jqFilter}\n] | if length > 1 then . else .[0] end]`;
  const options = { input: stringifyJson(objects), encoding: "utf8", maxBuffer: Infinity, timeout: 20_000 } as const;
  const { status, stdout, stderr, error } = spawnSync("jq", ["--compact-output", program], options);
  if (status === 0) return withExactIntegers(objects as Json[], parseJson(stdout)) as Json[];
  const missing = (error as NodeJS.ErrnoException | undefined)?.code === "ENOENT";
  const cause = missing
    ? "jq is not installed. Install it where the function is built"
    : stderr.trim() || error?.message;
  throw new DefinitionError(`the jqFilter of the binding ${JSON.stringify(name)} cannot be applied: ${cause}`);
}

/** Reads a snapshot's file, and applies its filter. */
export function readSnapshot({ name, jqFilter, onlyResults }: HookSnapshot, folders: readonly string[]): JsonObject[] {
  const objects = readObjects(name, folders);
  if (jqFilter === undefined) return objects.map((object) => ({ object }));
  return applyFilter(name, jqFilter, objects).map((filterResult, index) =>
    onlyResults ? { filterResult } : { object: objects[index] as Json, filterResult },
  ) as JsonObject[];
}
