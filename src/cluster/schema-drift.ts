import type { Conversion } from "../core/convert/types.ts";
import { compactCrd } from "../core/crd/crd.ts";
import type { Schema } from "../core/crd/schema.ts";
import { unpackSchemas } from "../core/crd/schema-table.ts";
import { formatPath, ITEM, type Path, VALUE } from "../core/json/path.ts";
import type { Definition } from "./api/crds.ts";
import { Tally } from "./tally.ts";

/** The schemas of a cluster's CRD, by version. They, not the function's, decide what is pruned and defaulted. */
export function liveSchemas(crd: Definition): ReadonlyMap<string, Schema> {
  const { versions, schemas } = compactCrd(crd);
  const table = unpackSchemas(schemas);
  return new Map(Object.entries(versions).map(([version, row]) => [version, table[row] as Schema]));
}

function missingIn(other: Schema, schema: Schema, path: Path, found: (path: Path) => void): void {
  if (other.type === "any") return;
  const children: [string | number, Schema | undefined, Schema | undefined][] = [
    [ITEM, schema.items, other.items],
    [VALUE, schema.values, other.values],
  ];
  for (const [name, child] of schema.properties ?? [])
    children.push([name, child, other.properties?.get(name) ?? other.values]);
  for (const [step, child, counterpart] of children) {
    if (child && counterpart) missingIn(counterpart, child, [...path, step], found);
    else if (child) found([...path, step]);
  }
}

/** The fields that the function may write and the cluster's CRD prunes, in the versions that both have. */
export function prunedFields(conversion: Conversion, crd: Definition): Tally {
  const fields = new Tally();
  for (const [version, live] of liveSchemas(crd)) {
    if (!conversion.versions.includes(version)) continue;
    missingIn(live, conversion.schema(version), [], (path) => fields.add(`${version} ${formatPath(path)}`));
  }
  return fields;
}
