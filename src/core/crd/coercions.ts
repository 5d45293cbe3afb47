import { ITEM, type Path, VALUE } from "../json/path.ts";
import type { CrdManifest } from "./manifest.ts";
import { EMBEDDED, readRoot, type Shape } from "./openapi.ts";

/**
 * A place where the API server stores less than the schema seems to allow. Under `additionalProperties: true` it keeps the
 * keys and empties every nested object, and it reduces the metadata of an embedded resource to ObjectMeta.
 */
export interface Coercion {
  readonly version: string;
  readonly kind: "additionalProperties" | "embeddedResource";
  readonly path: Path;
}

function* coercionsIn(version: string, shape: Shape | undefined, path: Path): Generator<Coercion> {
  if (shape === undefined || (shape.names.length === 0 && shape.type === "any" && !shape.node[EMBEDDED])) return;
  if (shape.node.additionalProperties === true) yield { version, kind: "additionalProperties", path };
  if (shape.node[EMBEDDED] === true) yield { version, kind: "embeddedResource", path };
  for (const name of shape.names.toSorted()) yield* coercionsIn(version, shape.properties.get(name), [...path, name]);
  yield* coercionsIn(version, shape.values, [...path, VALUE]);
  yield* coercionsIn(version, shape.items, [...path, ITEM]);
}

export function findCoercions({ spec }: CrdManifest): Coercion[] {
  return spec.versions
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap(({ name, schema }) => [...coercionsIn(name, readRoot(schema.openAPIV3Schema), [])]);
}
