import { shapeAt } from "../core/crd/openapi.ts";
import { typesOverlap } from "../core/crd/schema.ts";
import { formatPath, type Path, startsWith } from "../core/json/path.ts";
import { versionShape } from "../objects/shape.ts";
import type { SchemaField } from "./compare.ts";
import type { Direction } from "./directions.ts";
import { type Finding, finding } from "./report.ts";

/** Where a hidden field would lie in a further version: below the counterpart of its nearest parent that has one. */
function expectedPath({ conversion, from }: Direction, path: Path, further: string): Path {
  for (let depth = path.length - 1; depth > 0; depth--) {
    const parent = conversion.translate(from, further, path.slice(0, depth)).find(({ exact }) => exact);
    if (parent) return [...parent.path, ...path.slice(depth)];
  }
  return path;
}

function reallyHidden({ hidden, byCode }: Direction): SchemaField[] {
  return hidden.filter((field) => !byCode.includes(field));
}

/**
 * The fields that two versions have and a version between them lacks. Each end's value is preserved, but neither end
 * ever sees the other's. `directions` are those of all links.
 */
export function skippedFieldFindings(directions: readonly Direction[]): Finding[] {
  return directions.flatMap((first, index) =>
    directions.slice(index + 1).flatMap((last) => {
      const { conversion, manifest, from } = first;
      const route = conversion.route(from, last.from) ?? [];
      if (route.length < 3 || route[1] !== first.to || route.at(-2) !== last.to) return [];
      const hiddenThere = reallyHidden(last);
      return reallyHidden(first).flatMap(({ path, shape }) => {
        const expected = expectedPath(first, path, last.from);
        const targetShape = shapeAt(versionShape(manifest, last.from), expected);
        const related = (other: SchemaField): boolean => startsWith(expected, other.path);
        if (
          !targetShape ||
          !typesOverlap({ type: shape.type }, { type: targetShape.type }) ||
          !hiddenThere.some(related)
        )
          return [];
        const name = formatPath(path);
        const between = route.slice(1, -1).join(" and ");
        const message = `${name} is in ${from} and in ${last.from}, but not in ${between}, so neither sees the other's value`;
        return finding("field-skips-version", { kind: conversion.kind, from, to: last.from, path: name, message });
      });
    }),
  );
}
