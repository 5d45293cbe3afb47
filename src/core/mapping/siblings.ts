import { childSchema, schemaAt } from "../crd/schema.ts";
import { type Path, samePath, startsWith } from "../json/path.ts";
import { structureOf } from "../rules/codecs/definition.ts";
import { isTwoWay } from "../rules/effects.ts";
import type { Version } from "../rules/resolve-path.ts";
import { changesCollection, type Pair, wholeCodec, withoutFirst } from "./pairs.ts";

// `move("spec.template", "spec")` and `move("spec.addr", "spec", split(...))` fill only some fields of `spec`. Its other
// fields, which both versions have, stay where they are.

/** Where the deepest of these moves that covers a path takes it, from one end of the link to the other. */
function carry(moves: readonly Pair[], path: Path, start: "from" | "to"): Path {
  const [deepest] = moves
    .filter((move) => startsWith(path, move[start]))
    .sort((a, b) => b[start].length - a[start].length);
  return deepest ? [...deepest[start === "from" ? "to" : "from"], ...path.slice(deepest[start].length)] : path;
}

interface SharedObject {
  readonly left: Path;
  readonly right: Path;
  /** The end of the move that is not this object, but a value whose fields go into it. */
  readonly valueEnd: "from" | "to";
}

/** The object that a value is lifted into or nested from, or that `split` fills, if the other rules give both versions one. */
function sharedObject(pair: Pair, all: readonly Pair[]): SharedObject | undefined {
  if (!isTwoWay(pair) || changesCollection(pair)) return undefined;
  const others = all.filter((other) => other !== pair && isTwoWay(other) && !wholeCodec(other));
  const { from, to } = pair;
  const [left, right] = [carry(others, to, "to"), carry(others, from, "from")];
  const { kind } = structureOf(pair.codec);
  if (samePath(withoutFirst(from), left) || samePath(withoutFirst(to), right)) return undefined;
  if ((kind === "textToFields" || startsWith(from, left)) && samePath(carry(others, left, "from"), to)) {
    return { left, right: to, valueEnd: "from" };
  }
  if ((kind === "fieldsToText" || startsWith(to, right)) && samePath(carry(others, right, "to"), from)) {
    return { left: from, right, valueEnd: "to" };
  }
  return undefined;
}

/** The move, and one for each field of the object that it shares which neither it nor another rule takes. */
export function withSiblings(pair: Pair, all: readonly Pair[], left: Version, right: Version): Pair[] {
  const shared = sharedObject(pair, all);
  if (shared === undefined) return [pair];
  const [leftObject, rightObject] = [schemaAt(left.schema, shared.left), schemaAt(right.schema, shared.right)];
  if (leftObject?.type !== "object" || rightObject?.type !== "object") return [pair];
  const structure = structureOf(pair.codec);
  const value = schemaAt((shared.valueEnd === "from" ? left : right).schema, pair[shared.valueEnd]);
  const moved = "fields" in structure ? structure.fields : [...(value?.properties?.keys() ?? [])];
  const siblings = [...(leftObject.properties?.keys() ?? [])].flatMap((key): Pair[] => {
    const [from, to] = [
      [...shared.left, key],
      [...shared.right, key],
    ];
    const taken = all.some(
      (other) =>
        (!other.keepsSource && samePath(withoutFirst(other.from), from)) ||
        (!other.sharesTarget && samePath(withoutFirst(other.to), to)),
    );
    return taken || moved.includes(key) || !childSchema(rightObject, key) ? [] : [{ from, to, sibling: true }];
  });
  return [{ ...pair, sharesObject: true }, ...siblings];
}
