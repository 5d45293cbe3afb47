import { effectsOf, linkBetween } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { withDefaults } from "../../core/crd/defaults.ts";
import { ANY, schemaAt } from "../../core/crd/schema.ts";
import { type Path, samePath, startsWith } from "../../core/json/path.ts";
import { getOwn, type Json } from "../../core/json/value.ts";
import { type Proposal, propose } from "../proposal.ts";
import type { Field } from "./field.ts";

/** `oldSelf`, or a field of it, on either side of `==`. */
const COMPARED = /==\s*oldSelf((?:\.\w+)*)(?![\w(.])|\boldSelf((?:\.\w+)*)\s*==/g;

/** The places at or below a field that its CEL rules forbid to change. */
function immutablePlaces({ schema, path }: Field): Path[] {
  const rules = schema["x-kubernetes-validations"];
  return (Array.isArray(rules) ? rules : [])
    .flatMap((rule) => [...String(getOwn(rule, "rule")).matchAll(COMPARED)])
    .map(([, after, before]) => [...path, ...(after ?? before ?? "").split(".").slice(1)]);
}

/** The fields that have a default and lie inside an immutable value. */
function* immutableDefaults(field: Field, outer: readonly Path[]): Generator<Field> {
  if (field.schema.default !== undefined && outer.some((place) => startsWith(field.path, place))) yield field;
  const immutable = [...outer, ...immutablePlaces(field)];
  for (const child of [...field.children.values(), field.items, field.values]) {
    if (child) yield* immutableDefaults(child, immutable);
  }
}

/**
 * The API server applies a version's defaults to a write, but not to what a webhook returns. So where the stored
 * version lacks a default, the next write through this version changes the object, which an immutable value refuses.
 * Gives a `fill` for each such default, for the link that leads from `version` toward `storage`.
 */
export function proposeFills(conversion: Conversion, root: Field, version: string, storage: string): Proposal[] {
  const route = conversion.route(version, storage) ?? [];
  const link = linkBetween(conversion, version, route[1] ?? version);
  if (link?.crdshift !== "link") return [];
  const filled = route.slice(1).flatMap((next, index) => {
    const own = route[index] as string;
    return effectsOf(conversion, "supply", own, next)
      .flatMap((supply) => (supply.version === own ? [supply.path] : []))
      .flatMap((path) => (own === version ? [path] : conversion.translate(own, version, path).map((one) => one.path)));
  });
  const stored = (path: Path): Path[] => conversion.translate(version, storage, path).map((one) => one.path);
  const arrivesWithout = ({ path }: Field): boolean =>
    typeof path.at(-1) === "string" &&
    // The webhook supplies the default of a field that the stored version cannot hold.
    stored(path).length > 0 &&
    stored(path).every((place) => schemaAt(conversion.schema(storage), place)?.default === undefined) &&
    !filled.some((place) => samePath(place, path));
  return [...immutableDefaults(root, [])].filter(arrivesWithout).map((field) => {
    const value = withDefaults(
      schemaAt(conversion.schema(version), field.path) ?? ANY,
      field.schema.default as Json,
    ) as Json;
    const evidence = `${storage} lacks this default, and a CEL rule would refuse the write that adds it`;
    return propose("fill", { version, [link.from === version ? "left" : "right"]: field.path }, [value], {
      active: true,
      evidence,
    });
  });
}
