import { formatPath, isWildcard, startsWith } from "../../json/path.ts";
import { stringifyJson } from "../../json/text.ts";
import { isObject, type Json } from "../../json/value.ts";
import { type AnyCodec, toCodec } from "../codecs/codec.ts";
import type { Companion } from "../effects.ts";
import { checkConstant, quote, type ResolvedPath } from "../resolve-path.ts";
import { defineRule, demand, type Rule } from "../rule.ts";
import type { Checked, CodecIn, LeftOf, MayFit, RightOf, Source } from "../typed-arguments.ts";
import type { Any, HasPath, IsOpen, PathIn, TypeAt } from "../typed-paths.ts";
import { compilePair } from "./move.ts";

type Constants = Readonly<Record<string, Json>>;

/** Paths of the right version, each with a value of its type. */
type ConstantsIn<T, Given extends Constants> =
  IsOpen<T> extends true
    ? Given
    : Checked<
        Given,
        {
          readonly [Path in keyof Given & string]: HasPath<T, Path> extends false
            ? `The right version has no ${Path}`
            : MayFit<Given[Path], TypeAt<T, Path>> extends true
              ? Given[Path]
              : TypeAt<T, Path>;
        }
      >;

interface FoldOptions<Value, GivenCodec, GivenConstants> {
  /** Which field counts where both are set. */
  readonly prefer: "old" | "new";
  readonly codec?: GivenCodec;
  /** Only a value that passes this test is folded. Any other is preserved. */
  readonly when?: (value: IsOpen<Value> extends true ? Any : Source<NonNullable<Value>>) => unknown;
  /** Paths of the right version that get a constant whenever the value is folded. */
  readonly set?: GivenConstants;
}

/** Spells a constant's place from the fold's target, so that it follows that target into each item of a list. */
function companionOf(target: ResolvedPath, place: ResolvedPath, value: Json): Companion {
  checkConstant(place, value);
  demand(
    !startsWith(target.path, place.path),
    `set names ${quote(place.path)}, which would replace the folded value. Name a field beside it or in it.`,
  );
  const shared = target.path.findIndex((step, depth) => step !== place.path[depth]);
  const depth = shared < 0 ? target.path.length : shared;
  const [left, path] = [target.path.slice(depth), place.path.slice(depth)];
  demand(
    ![...left, ...path].some(isWildcard),
    `set names ${quote(place.path)}, which is not in the same lists and maps as ${quote(target.path)}. Use custom.`,
  );
  return { levelsUp: left.length, path, value };
}

/**
 * A deprecated field feeds a successor that the left version has too. `prefer` decides where both are set.
 *
 * @example
 * fold("spec.minReplicas", "spec.autoscaler.minReplicas", { prefer: "new" });
 * fold("spec.dex", "spec.sso.dex", { prefer: "new", when: (dex) => dex.enabled, set: { "spec.sso.provider": "dex" } });
 */
export function fold<
  S = Any,
  From extends string = string,
  To extends string = string,
  C extends AnyCodec = AnyCodec,
  const Set extends Constants = Constants,
>(
  from: PathIn<LeftOf<S>, From>,
  to: PathIn<RightOf<S>, To>,
  options: FoldOptions<TypeAt<LeftOf<S>, From>, CodecIn<S, From, To, C>, ConstantsIn<RightOf<S>, Set>>,
): Rule<S> {
  const { prefer, codec, when, set = {} } = options ?? {};
  const pairing = { sharesTarget: true, ifAbsent: prefer === "new", codec: codec && toCodec(codec as AnyCodec), when };
  return defineRule("fold", { from, to, ...options }, (site) => {
    const name = `The fold of ${JSON.stringify(from)}`;
    demand(prefer === "old" || prefer === "new", `${name} needs { prefer: "old" } or { prefer: "new" }.`);
    demand(when === undefined || typeof when === "function", `${name} needs a function, as in when: (old) => old.on.`);
    demand(isObject(set), `${name} needs paths with their values, as in set: { "spec.provider": "dex" }.`);
    const [source, target] = [site.left(from), site.right(to)];
    const constants = Object.entries(set).map(([path, value]) => ({ place: site.right(path), value }));
    const companions = constants.map(({ place, value }) => companionOf(target, place, value));
    return compilePair("folded", source, target, { ...pairing, ...(companions.length > 0 && { companions }) }, [
      `prefer ${prefer}`,
      ...(when ? ["by a test"] : []),
      ...constants.map(({ place, value }) => `sets ${formatPath(place.path)} to ${stringifyJson(value)}`),
    ]);
  });
}
