import type { Conversion } from "../../core/convert/types.ts";
import { type Shape, shapeAt } from "../../core/crd/openapi.ts";
import { typesOverlap } from "../../core/crd/schema.ts";
import { matchesPrefix, type Path, parsePath, samePath } from "../../core/json/path.ts";
import type { Counterpart } from "../../core/mapping/types.ts";
import { structureOf } from "../../core/rules/codecs/structure.ts";
import { linkBetween, rulesOf } from "../laws/route.ts";
import { childrenOf } from "../objects/places.ts";
import { versionShape } from "../objects/shape.ts";

export interface SchemaField {
  readonly path: Path;
  readonly shape: Shape;
}

export interface Match extends SchemaField {
  readonly target: SchemaField & Counterpart;
}

/** How the declarative rules account for each place of one version in its neighbour. */
export interface Comparison {
  readonly conversion: Conversion;
  readonly manifest: object;
  readonly from: string;
  readonly to: string;
  /** The places that have a counterpart. */
  readonly matches: readonly Match[];
  /** The topmost places of which nothing is carried over, apart from those that are discarded. */
  readonly hidden: readonly SchemaField[];
  /** Hidden places that the neighbour has too, with a type that holds none of their values. */
  readonly conflicts: readonly (SchemaField & { readonly target: SchemaField })[];
}

/** A value that becomes the item of a singleton stays as it is: the codec only makes the list around it. */
function asItem(counterpart: Counterpart): Counterpart {
  return {
    ...counterpart,
    codecs: counterpart.codecs.filter((codec) => structureOf(codec).kind !== "itemToList"),
  };
}

/** Walks the schema of `from` beside that of `to`, which a link joins to it. */
export function compareVersions(conversion: Conversion, manifest: object, from: string, to: string): Comparison {
  const other = versionShape(manifest, to);
  const link = linkBetween(conversion, from, to);
  const discards = conversion.discards(from, to);
  const named = (version: string): Path[] =>
    rulesOf(link).flatMap((rule) => {
      if ("from" in rule) return [parsePath(version === link?.from ? rule.from : rule.to)];
      const drops = rule.rule === "discard" || rule.rule === "consume";
      return drops && rule.version === version ? [parsePath(rule.path)] : [];
    });
  const [namedHere, namedThere] = [named(from), named(to)];
  const matches: Match[] = [];
  const hidden: SchemaField[] = [];
  const conflicts: (SchemaField & { target: SchemaField })[] = [];

  /** `natural` is where the place lands if no rule names it. Gives whether any of it is accounted for. */
  function visit(path: Path, shape: Shape, natural: Path | undefined): boolean {
    if (discards.some((pattern) => matchesPrefix(path, pattern))) return true;
    const counterparts = conversion.translate(from, to, path).map(asItem);
    if (counterparts.some(({ exact }) => !exact)) return true;
    const targets = counterparts.flatMap((counterpart) => {
      const there = shapeAt(other, counterpart.path);
      const carried =
        there && (counterpart.codecs.length > 0 || typesOverlap({ type: shape.type }, { type: there.type }));
      return carried ? [{ ...counterpart, shape: there }] : [];
    });
    matches.push(...targets.map((target) => ({ path, shape, target })));
    const start = hidden.length;
    let accounted = targets.length > 0;
    for (const [step, child] of childrenOf(shape)) {
      accounted = visit([...path, step], child, targets[0] && [...targets[0].path, step]) || accounted;
    }
    // A rule may name one key of a map, which the schema does not list.
    accounted ||= namedHere.some((name) => matchesPrefix(name, path));
    if (accounted) return true;
    hidden.splice(start, hidden.length, { path, shape });
    const twin = natural && shapeAt(other, natural);
    if (twin && !typesOverlap({ type: shape.type }, { type: twin.type })) {
      const ruled = namedThere.some((name) => samePath(name.slice(0, natural.length), natural));
      if (!ruled) conflicts.push({ path, shape, target: { path: natural, shape: twin } });
    }
    return false;
  }

  for (const [step, shape] of childrenOf(versionShape(manifest, from))) {
    if (step !== "apiVersion" && step !== "kind" && step !== "metadata") visit([step], shape, [step]);
  }
  return { conversion, manifest, from, to, matches, hidden, conflicts };
}
