import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withoutPreserved } from "crdshift";
import { parsePath } from "../../src/core/json/path.ts";
import { removeAt } from "../../src/core/json/tree.ts";
import { isEmptyObject, isObject, type Json, type JsonObject, mapFields } from "../../src/core/json/value.ts";
import { readDocuments } from "../../src/files/read.ts";
import { CORPUS_DIR } from "../support/corpus.ts";

/** One object as upstream has it in two versions. */
export interface Golden {
  entry: string;
  name: string;
  from: string;
  to: string;
  source: JsonObject;
  expected: JsonObject;
  /** Paths at which the two differ for reasons other than the conversion. */
  unrelated: string[];
}

export function goldens(only?: string): Golden[] {
  const table = join(CORPUS_DIR, "GOLDENS.tsv");
  const rows = existsSync(table) ? readFileSync(table, "utf8").split("\n").slice(1).filter(Boolean) : [];
  return rows
    .map((row) => row.split("\t") as [string, string, string, string, string, string?])
    .filter(([entry]) => (only ?? entry) === entry)
    .map(([entry, name, from, to, , paths]) => {
      const read = (version: string) =>
        readDocuments(join(CORPUS_DIR, entry, "golden", `${name}.${version}.yaml`))[0]?.value as JsonObject;
      return {
        entry,
        name,
        from,
        to,
        source: read(from),
        expected: read(to),
        unrelated: paths ? paths.split(",") : [],
      };
    });
}

function dropEmpty(value: Json): Json | undefined {
  if (Array.isArray(value)) return value.length === 0 ? undefined : value.map((item) => dropEmpty(item) ?? null);
  const rest = isObject(value) ? mapFields(value, dropEmpty) : value;
  return !rest || rest === "0" || isEmptyObject(rest) ? undefined : rest;
}

/** An object as it is compared with upstream's output, in which Go's serialiser has added and omitted empty values. */
export function likeUpstream(object: JsonObject): Json | undefined {
  return dropEmpty(withoutPreserved(object));
}

/** What must agree between our conversion of a golden's source and its expected object. */
export function goldenContent({ unrelated }: Golden, object: JsonObject): JsonObject {
  const { metadata: _, ...content } = removeAt(object, unrelated.map(parsePath));
  return content;
}
