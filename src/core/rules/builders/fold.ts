import { type AnyCodec, toCodec } from "../codecs/codec.ts";
import { defineRule, demand, type Rule } from "../rule.ts";
import type { CodecIn, LeftOf, RightOf } from "../typed-arguments.ts";
import type { Any, PathIn } from "../typed-paths.ts";
import { compilePair } from "./move.ts";

/**
 * A deprecated field feeds a successor that the left version has too. `prefer` decides where both are set.
 *
 * @example
 * fold("spec.minReplicas", "spec.autoscaler.minReplicas", { prefer: "new" });
 */
export function fold<S = Any, From extends string = string, To extends string = string, C extends AnyCodec = AnyCodec>(
  from: PathIn<LeftOf<S>, From>,
  to: PathIn<RightOf<S>, To>,
  options: { prefer: "old" | "new"; codec?: CodecIn<S, From, To, C> },
): Rule<S> {
  const { prefer, codec } = options ?? {};
  const pairing = { sharesTarget: true, ifAbsent: prefer === "new", codec: codec && toCodec(codec as AnyCodec) };
  return defineRule("fold", { from, to, ...options }, (site) => {
    demand(
      prefer === "old" || prefer === "new",
      `The fold of ${JSON.stringify(from)} needs { prefer: "old" } or { prefer: "new" }.`,
    );
    return compilePair("folded", site.left(from), site.right(to), pairing, [`prefer ${prefer}`]);
  });
}
