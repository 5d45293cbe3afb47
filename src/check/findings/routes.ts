import { isReversible, linkBetween } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { shapeAt } from "../../core/crd/openapi.ts";
import { typesOverlap } from "../../core/crd/schema.ts";
import { formatPath, type Path, startsWith } from "../../core/json/path.ts";
import { versionShape } from "../../objects/shape.ts";
import type { SchemaField } from "../compare.ts";
import type { CheckedDirection } from "../directions.ts";
import { type Finding, finding } from "../report.ts";

/** Hook bindings may form any directed graph. This says where there is no way back, or another one. */
export function routeFindings(conversion: Conversion): Finding[] {
  const { kind, versions } = conversion;
  return versions.flatMap((first, index) =>
    versions.slice(index + 1).flatMap((second) => {
      const [from, to] = conversion.route(first, second) ? [first, second] : [second, first];
      const [forward, back] = [conversion.route(from, to), conversion.route(to, from)];
      if (forward === undefined) {
        const message = `nothing converts between ${first} and ${second}: both directions are missing`;
        return finding("one-way", { kind, from: first, to: second, message });
      }
      if (back === undefined) {
        const step = linkBetween(conversion, from, to) ? "" : ` by way of ${forward.slice(1, -1).join(", ")}`;
        const message = `${from} -> ${to}${step} is one-way: the direction ${to} -> ${from} is missing, and nothing is preserved`;
        return finding("one-way", { kind, from, to, message });
      }
      if (isReversible(conversion, from, to)) return [];
      const ways = `the way there is ${forward.join(" -> ")}, but the way back differs: ${back.join(" -> ")}`;
      return finding("way-back-differs", {
        kind,
        from,
        to,
        message: `${ways}. Nothing is preserved on such a round trip`,
      });
    }),
  );
}

/** Where a hidden field would lie in a further version: below the counterpart of its nearest parent that has one. */
function expectedPath({ conversion, from }: CheckedDirection, path: Path, further: string): Path {
  for (let depth = path.length - 1; depth > 0; depth--) {
    const parent = conversion.translate(from, further, path.slice(0, depth)).find(({ exact }) => exact);
    if (parent) return [...parent.path, ...path.slice(depth)];
  }
  return path;
}

function reallyHidden({ hidden, byCode }: CheckedDirection): SchemaField[] {
  return hidden.filter((field) => !byCode.includes(field));
}

/**
 * The fields that two versions have and a version between them lacks. Each end's value is preserved, but neither end
 * ever sees the other's. `directions` are those of all links.
 */
export function skippedFieldFindings(directions: readonly CheckedDirection[]): Finding[] {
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
