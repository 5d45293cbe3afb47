import { type AnyCodec, toCodec } from "../codecs/codec.ts";
import { defineRule, type Rule } from "../rule.ts";
import type { CodecIn, LeftOf, RightOf } from "../typed-arguments.ts";
import type { Any, PathIn } from "../typed-paths.ts";
import { compilePair } from "./move.ts";

/**
 * Also writes a field of the left version to a second place of the right one. The way back does not read that place.
 *
 * @example
 * copy("spec.timeout", "spec.join.timeout");
 */
export function copy<S = Any, From extends string = string, To extends string = string, C extends AnyCodec = AnyCodec>(
  from: PathIn<LeftOf<S>, From>,
  to: PathIn<RightOf<S>, To>,
  codec?: CodecIn<S, From, To, C>,
): Rule<S> {
  const pairing = { keepsSource: true, codec: codec && toCodec(codec as AnyCodec) };
  return defineRule("copy", { from, to, codec }, (site) =>
    compilePair("copied", site.left(from), site.right(to), pairing),
  );
}
