import { Tally } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { compactCrd } from "../../core/crd/crd.ts";
import { crossplanePaths } from "../../core/crd/crossplane-fields.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import type { Schema } from "../../core/crd/schema.ts";
import { unpackSchemas } from "../../core/crd/schema-table.ts";
import { formatPath, ITEM, type Path, startsWith, VALUE } from "../../core/json/path.ts";

const unpacked = new WeakMap<CrdManifest, ReadonlyMap<string, Schema>>();

/** The schemas of a cluster's CRD, by version. They, not the function's, decide what is pruned and defaulted. */
export function liveSchemas(crd: CrdManifest): ReadonlyMap<string, Schema> {
  let known = unpacked.get(crd);
  if (!known) {
    const { versions, schemas } = compactCrd(crd);
    const table = unpackSchemas(schemas);
    known = new Map(Object.entries(versions).map(([version, row]) => [version, table[row] as Schema]));
    unpacked.set(crd, known);
  }
  return known;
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

/** The fields that the CRD prunes of those that `schemaOf` gives for its versions. */
function fieldsMissing(
  crd: CrdManifest,
  schemaOf: (version: string) => Schema | undefined,
  except: readonly Path[] = [],
): Tally {
  const fields = new Tally();
  for (const [version, own] of liveSchemas(crd)) {
    const schema = schemaOf(version);
    if (!schema) continue;
    missingIn(own, schema, [], (path) => {
      if (!except.some((prefix) => startsWith(path, prefix))) fields.add(`${version} ${formatPath(path)}`);
    });
  }
  return fields;
}

/** The fields that the function may write and the cluster's CRD prunes, in the versions that both have. */
export function prunedFields(conversion: Conversion, crd: CrdManifest): Tally {
  const schemaOf = (version: string) =>
    conversion.versions.includes(version) ? conversion.schema(version) : undefined;
  // Crossplane's own fields are only ever copied, so an older Crossplane that lacks one loses nothing.
  return fieldsMissing(crd, schemaOf, crossplanePaths(conversion.crd.crossplane));
}

/** The fields that a CRD has and its successor prunes, in the versions that both have. */
export function fieldsRemoved(live: CrdManifest, next: CrdManifest): Tally {
  return fieldsMissing(next, (version) => liveSchemas(live).get(version));
}
