import { typesOverlap } from "../../crd/schema.ts";
import { formatPath, selectorOf } from "../../json/path.ts";
import { stringifyJson } from "../../json/text.ts";
import { type AnyCodec, toCodec } from "../codecs/codec.ts";
import type { CodecDefinition } from "../codecs/definition.ts";
import { isTwoWay, type Pairing } from "../effects.ts";
import { quote, type ResolvedPath } from "../resolve-path.ts";
import { defineRule, demand, describe, type Meaning, placeOf, type Rule } from "../rule.ts";
import type { CodecIn, LeftOf, RightOf } from "../typed-arguments.ts";
import type { Any, PathIn } from "../typed-paths.ts";

/**
 * Renames, nests or lifts a field. Parents that the move empties disappear.
 *
 * @example
 * move("spec.schedule", "spec.policy.schedule");
 */
export function move<S = Any, From extends string = string, To extends string = string, C extends AnyCodec = AnyCodec>(
  from: PathIn<LeftOf<S>, From>,
  to: PathIn<RightOf<S>, To>,
  codec?: CodecIn<S, From, To, C>,
): Rule<S> {
  const pairing = { codec: codec && toCodec(codec as AnyCodec) };
  return defineRule("move", { from, to, codec }, (site) =>
    compilePair("moved", site.left(from), site.right(to), pairing),
  );
}

function checkCodec(codec: CodecDefinition, left: ResolvedPath, right: ResolvedPath, bothWays: boolean): void {
  const fits = ([a, b]: CodecDefinition["types"]): boolean =>
    typesOverlap(left.schema, { type: a }) && typesOverlap(right.schema, { type: b });
  const found = `${quote(left.path)} is ${left.schema.type} and ${quote(right.path)} is ${right.schema.type}`;
  const remedy = fits([codec.types[1], codec.types[0]]) ? "Wrap it in invert(...)." : "Choose another codec.";
  demand(fits(codec.types), `${codec.name}() maps ${codec.types.join(" to ")}, but ${found}. ${remedy}`);
  codec.check?.(left, right, { up: true, down: bothWays });
}

function codecName({ name, inverted, normalizes }: CodecDefinition): string {
  const oriented = inverted ? `invert(${name})` : name;
  return normalizes ? `normalize(${oriented})` : oriented;
}

/** Checks and describes any rule that leads from one place to another. `notes` follow the codec's arguments. */
export function compilePair(
  what: string,
  from: ResolvedPath,
  to: ResolvedPath,
  pairing: Pairing,
  notes: readonly string[] = [],
): Meaning {
  for (const { path } of pairing.keepsSource ? [to] : [from, to]) {
    demand(
      selectorOf(path.at(-2))?.field !== path.at(-1),
      `${quote(path)} is the key that selects its item. Move another field of the item, or the whole item.`,
    );
  }
  const given = pairing.codec;
  const codec = given?.between ? { ...given.between(from, to), normalizes: given.normalizes } : given;
  if (codec) checkCodec(codec, from, to, isTwoWay(pairing));
  const detail = [...(codec?.args ?? []).map((argument) => stringifyJson(argument)), ...notes].join(", ");
  return {
    description: {
      ...describe(what, from, detail),
      target: formatPath(to.path),
      ...(codec && { codec: codecName(codec) }),
    },
    effects: [{ effect: "pair", from: placeOf(from), to: placeOf(to), ...pairing, codec }],
  };
}
