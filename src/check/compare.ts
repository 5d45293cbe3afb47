import { hopsOf, rulesOf } from "../core/convert/routes.ts";
import type { Conversion } from "../core/convert/types.ts";
import { GOVERNED, type Shape, shapeAt } from "../core/crd/openapi.ts";
import { ANY, type Schema, schemaAt, typesOverlap } from "../core/crd/schema.ts";
import { ITEM, isSelector, matchesPrefix, type Path, samePath } from "../core/json/path.ts";
import type { Json } from "../core/json/value.ts";
import type { Counterpart } from "../core/mapping/translate.ts";
import { structureOf } from "../core/rules/codecs/definition.ts";
import { effectsIn, type Place, placesOf } from "../core/rules/effects.ts";
import { childrenOf, versionShape } from "../objects/shape.ts";

export interface SchemaField {
  readonly path: Path;
  readonly shape: Shape;
}

export interface FieldMatch extends SchemaField {
  readonly target: SchemaField & Counterpart;
}

/** How the declarative rules account for each place of one version in its neighbour. */
export interface SchemaComparison {
  readonly conversion: Conversion;
  readonly manifest: object;
  readonly from: string;
  readonly to: string;
  /** The places that have a counterpart. */
  readonly matches: readonly FieldMatch[];
  /** The topmost places of which nothing is carried over, apart from those that are discarded. */
  readonly hidden: readonly SchemaField[];
  /** Hidden places that the neighbour has too, with a type that holds none of their values. */
  readonly conflicts: readonly (SchemaField & { readonly target: SchemaField })[];
}

/** A value as it arrives at a counterpart in the version whose schema is `root`; undefined if a codec cannot express it. */
export function throughCodecs({ path, codecs }: Counterpart, value: Json | undefined, root: Schema): Json | undefined {
  const schema = schemaAt(root, path) ?? ANY;
  try {
    return codecs.reduce((inner, codec) => (inner === undefined ? inner : codec.up(inner, schema)), value);
  } catch {
    // The laws report a codec that throws.
    return undefined;
  }
}

/** A value that becomes the item of a singleton stays as it is: the codec only makes the list around it. */
function asItem(counterpart: Counterpart): Counterpart {
  return {
    ...counterpart,
    codecs: counterpart.codecs.filter((codec) => structureOf(codec).kind !== "itemToList"),
  };
}

/** The places of `from` that rules on the way to `to` read, drop or derive, though they may have no counterpart. */
function namedByRules(conversion: Conversion, from: string, to: string): Path[] {
  return hopsOf(conversion.route(from, to) ?? []).flatMap(([version, next]) => {
    const paths = rulesOf(conversion, version, next)
      .flatMap(({ effects }) => effects)
      .flatMap((effect): Place[] => {
        if (effect.effect === "hint" && effect.union)
          return [{ ...effect, path: [...effect.path, effect.union.discriminator] }];
        return effect.effect === "pair" || (effect.effect === "remove" && effect.fate !== "hidden")
          ? placesOf(effect)
          : [];
      })
      .flatMap((place) => (place.version === version ? [place.path] : []));
    // A rule for one item of a list leaves the others unaccounted for.
    const whole = paths.filter((path) => !path.some(isSelector));
    return version === from
      ? whole
      : whole.flatMap((path) => conversion.translate(version, from, path).map((one) => one.path));
  });
}

/** Walks the schema of `from` beside that of `to`, which a link joins to it, or links by way of internal versions. */
export function compareVersions(conversion: Conversion, manifest: object, from: string, to: string): SchemaComparison {
  const other = versionShape(manifest, to);
  const discards = conversion.discards(from, to);
  const [namedHere, namedThere] = [namedByRules(conversion, from, to), namedByRules(conversion, to, from)];
  const hiddenOnPurpose = effectsIn(rulesOf(conversion, from, to), "remove").flatMap(({ fate, path }) =>
    fate === "hidden" ? [path.at(-1) === ITEM ? path.slice(0, -1) : path] : [],
  );
  const matches: FieldMatch[] = [];
  const hidden: SchemaField[] = [];
  const conflicts: (SchemaField & { target: SchemaField })[] = [];

  /** `natural` is where the place lands if no rule names it. Gives whether any of it is accounted for. */
  function visit(path: Path, shape: Shape, natural: Path | undefined): boolean {
    if (discards.some((pattern) => matchesPrefix(path, pattern))) return true;
    const counterparts = conversion.translate(from, to, path).map(asItem);
    if (counterparts.some(({ exact }) => !exact)) return true;
    const targets = counterparts.flatMap((counterpart) => {
      const targetShape = shapeAt(other, counterpart.path);
      const carried =
        targetShape &&
        (counterpart.codecs.length > 0 || typesOverlap({ type: shape.type }, { type: targetShape.type }));
      return carried ? [{ ...counterpart, shape: targetShape }] : [];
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
    const namesake = natural && shapeAt(other, natural);
    if (namesake && !typesOverlap({ type: shape.type }, { type: namesake.type })) {
      const ruled =
        namedThere.some((name) => samePath(name.slice(0, natural.length), natural)) ||
        hiddenOnPurpose.some((name) => samePath(name, path) || samePath(name, natural));
      if (!ruled) conflicts.push({ path, shape, target: { path: natural, shape: namesake } });
    }
    return false;
  }

  for (const [step, shape] of childrenOf(versionShape(manifest, from))) {
    if (!GOVERNED.includes(step)) visit([step], shape, [step]);
  }
  return { conversion, manifest, from, to, matches, hidden, conflicts };
}
