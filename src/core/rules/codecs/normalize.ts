import { DefinitionError } from "../../errors.ts";
import type { EndsOf } from "../typed-arguments.ts";
import type { Codec } from "../types.ts";
import { type AnyCodec, toCodec } from "./codec.ts";
import { structureOf } from "./structure.ts";

/**
 * The same codec, except that spellings which it treats as equal are not preserved: they come back as the codec writes
 * them, and need no annotation. What a codec of ours rounds off or cannot express is still preserved.
 *
 * @example
 * move("spec.timeout", "spec.timeoutSeconds", normalize(durationToSeconds())); // "90m" comes back as "1h30m0s"
 */
export function normalize<Given extends AnyCodec>(given: Given): Codec<EndsOf<Given>[0], EndsOf<Given>[1]> {
  const codec = toCodec(given);
  const { kind } = structureOf(codec);
  if (kind === "listToItem" || kind === "itemToList") {
    throw new DefinitionError("singleton() has no spellings to normalize. To drop the further items, use a codec.");
  }
  return { ...codec, normalizes: true };
}
