import { updateAt } from "../json/tree.ts";
import type { Json, JsonObject } from "../json/value.ts";
import type { Pair } from "./pairs.ts";

// A codec bounds what one value may cost, but a list holds any number of values. This bounds what they cost together.

/** Compiles the test of whether an object has more for the slow codecs of these pairs than their allowance. */
export function compileExcess(pairs: readonly Pair[]): (object: JsonObject) => boolean {
  const slow = pairs.flatMap(({ from, codec }) => (codec?.rationed ? { from, way: codec.rationed.up } : []));
  if (slow.length === 0) return () => false;
  return (object) => {
    const found = slow.flatMap(({ from, way }) => {
      const values: Json[] = [];
      updateAt(object, from, (value) => {
        values.push(value);
        return value;
      });
      return values.map((value) => ({ value, way }));
    });
    let taken = 0;
    for (const { value, way } of found.length > 1 ? found : []) {
      taken += way.share(value);
      if (taken > 1) return true;
    }
    return false;
  };
}

/** The same pairs for an object that is over the allowance. */
export function withQuickCodecs(pairs: readonly Pair[]): Pair[] {
  return pairs.map(({ codec, ...pair }) => ({
    ...pair,
    codec: codec?.rationed ? { ...codec, up: codec.rationed.up.quickly } : codec,
  }));
}
