import { startsWith } from "../../core/json/path.ts";
import { literal } from "../code.ts";
import { type Proposal, propose, type Side } from "../proposal.ts";
import type { Alignment, Pair } from "./alignment.ts";
import { type Field, isScalar } from "./field.ts";

interface Key {
  readonly fields: readonly string[];
  readonly active: boolean;
  readonly evidence: string;
}

function findKey(list: Field, other: Field): Key | undefined {
  const [item, otherItem] = [list.items as Field, other.items as Field];
  const shared = [...item.children.values()]
    .filter((child) => isScalar(child) && otherItem.children.get(child.name)?.type === child.type)
    .map(({ name }) => name);
  const key = (fields: readonly string[], active: boolean, evidence: string): Key | undefined =>
    fields.length > 0 && fields.every((name) => shared.includes(name)) ? { fields, active, evidence } : undefined;
  const required = shared.filter((name) => [item, otherItem].some((either) => either.required.includes(name)));
  const id = ["name", "id"].find((name) => shared.includes(name)) ?? "name";
  const texts = [list, other, item.children.get(id), otherItem.children.get(id)].map(
    (field) => field?.description ?? "",
  );
  const unique = texts.some((text) => /\bunique\b/i.test(text) && !/\b(?:not|non)\b[^.]{0,20}unique/i.test(text));
  // The name of a setting, of a reference or of a mount may stand in several items.
  const repeats = shared.some((name) => /^(?:values?|kind|namespace|mountPath|devicePath)$/.test(name));
  const conditions = list.name === "conditions" && list.path[0] === "status" && shared.includes("status");
  const qualified = shared.filter((name) => name === id || /^(?:kind|namespace|mountPath|devicePath)$/.test(name));
  return (
    key(other.keys, true, "the other version declares these keys") ??
    (conditions ? key(["type"], true, "an object has one condition of each type") : undefined) ??
    (unique && !repeats ? key([id], true, `the description calls ${literal(id)} unique`) : undefined) ??
    (required.includes(id) && !repeats ? key([id], true, `every item must have its ${literal(id)}`) : undefined) ??
    (shared.includes(id) ? key(qualified, false, "it looks like a key, if no two items share it") : undefined) ??
    key(
      required.filter((name) => /(?:path|key|type|status|id|name|host|port)$/i.test(name)),
      false,
      "every item must have it; it is a key if no two items share it",
    )
  );
}

/** Proposes a key for each list whose items hold something hidden, which an edit of the item would otherwise lose. */
export function proposeListKeys(
  alignment: Alignment,
  versions: Readonly<Record<Side, string>>,
  hasKeys: (side: Side, list: Field) => boolean,
): Proposal[] {
  const rewritten = alignment.pairs.filter(({ translation, clash, match }) => translation || clash || match);
  const hidden = (side: Side): Field[] => [
    ...alignment[side].map(({ field }) => field),
    ...rewritten.map((pair) => pair[side]),
  ];
  const inside = { left: hidden("left"), right: hidden("right") };
  const needsKey = (pair: Pair, side: Side): boolean => {
    const { items, keys } = pair[side];
    return items !== undefined && keys.length === 0 && inside[side].some(({ path }) => startsWith(path, items.path));
  };
  return alignment.pairs.flatMap((pair) => {
    // The core carries a key over to the other version, so one rule serves both.
    const side = (["left", "right"] as const).find((either) => needsKey(pair, either));
    if (!side || !pair.left.items || !pair.right.items || hasKeys(side, pair[side])) return [];
    const key = findKey(pair[side], pair[side === "left" ? "right" : "left"]);
    if (!key) return [];
    const verdict = { active: key.active && pair.certain, evidence: key.evidence };
    return propose("listKey", { version: versions[side], [side]: pair[side].path }, [key.fields], verdict);
  });
}
