import { asPattern } from "../json/path.ts";
import { invert } from "../rules/codecs/codec.ts";
import { listToMapKey } from "../rules/codecs/structure.ts";
import { resolvePath, type Version } from "../rules/resolve-path.ts";
import type { FlatRule } from "../rules/types.ts";
import { validateRule } from "../rules/validate.ts";
import { originsOf } from "./origins.ts";
import type { Pair } from "./pairs.ts";
import { readPairs } from "./read-pairs.ts";
import type { Side, Table } from "./table.ts";
import { checkFill, checkFolds } from "./validate.ts";

function withRule(side: Side, rule: Extract<FlatRule, { version: string }>): Side {
  const { path, schema } = resolvePath(side, rule.path);
  switch (rule.rule) {
    case "fill": {
      const fill = { path, schema, value: rule.value };
      checkFill(fill, side.name);
      // Parents first, so that one fill can make the place for the next.
      return { ...side, fills: [...side.fills, fill].sort((a, b) => a.path.length - b.path.length) };
    }
    case "discard":
      return { ...side, discarded: [...side.discarded, path] };
    case "consume":
      return { ...side, consumed: [...side.consumed, path] };
    case "keep":
      return { ...side, keep: [...side.keep, path] };
    case "listKey":
      return { ...side, listKeys: [...side.listKeys, { path, fields: rule.fields }] };
    case "exclusive":
      return { ...side, exclusive: [...side.exclusive, { path, fields: rule.fields }] };
  }
}

/** `pairs` lead away from this version. */
function readSide(version: Version, rules: readonly FlatRule[], pairs: readonly Pair[]): Side {
  let side: Side = { ...version, fills: [], discarded: [], consumed: [], keep: [], listKeys: [], exclusive: [] };
  for (const rule of rules) if ("version" in rule && rule.version === version.name) side = withRule(side, rule);
  const mapKeys = pairs.flatMap(({ from, codec }) => {
    const key = listToMapKey(codec);
    return key === undefined ? [] : [{ path: asPattern(from), fields: [key] }];
  });
  return { ...side, listKeys: [...side.listKeys, ...mapKeys] };
}

/** A field that both versions have is discarded in both, in whichever of them the rule spells it. */
function withSharedDiscards(forward: Table, back: Table): Side {
  const undiscarding = { ...back, source: { ...back.source, discarded: [] } };
  const shared = forward.target.discarded.flatMap((path) => originsOf(forward, undiscarding, path).paths);
  return { ...forward.source, discarded: [...forward.source.discarded, ...shared] };
}

/** Checks a link's rules, and gives the table of the way up and of the way down. */
export function readTables(rules: readonly FlatRule[], from: Version, to: Version): [up: Table, down: Table] {
  for (const rule of rules) validateRule(rule, from, to);
  const pairs = readPairs(rules, from, to);
  const back = pairs
    .filter(({ kind }) => kind === "move")
    .map((pair) => ({ ...pair, from: pair.to, to: pair.from, codec: pair.codec && invert(pair.codec) }));
  const [left, right] = [readSide(from, rules, pairs), readSide(to, rules, back)];
  const customs = rules.filter((rule) => rule.rule === "custom");
  const opaque = customs.length > 0;
  const functions = (way: "up" | "down"): Table["customs"] => customs.flatMap((rule) => rule[way] ?? []);
  const up = { source: left, target: right, pairs, customs: functions("up"), opaque };
  const down = { source: right, target: left, pairs: back, customs: functions("down"), opaque };
  checkFolds(up, down);
  const [first, second] = [withSharedDiscards(up, down), withSharedDiscards(down, up)];
  return [
    { ...up, source: first, target: second },
    { ...down, source: second, target: first },
  ];
}
