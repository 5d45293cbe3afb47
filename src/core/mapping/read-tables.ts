import { childSchema, type Schema } from "../crd/schema.ts";
import { asPattern, ITEM, isSelector, isWildcard, type Step, withoutSelectors } from "../json/path.ts";
import { invert, listToMapKey } from "../rules/codecs/codec.ts";
import { keyAs } from "../rules/codecs/enum-map.ts";
import { resolvePath, type Version } from "../rules/resolve-path.ts";
import type { FlatRule } from "../rules/types.ts";
import { validateRule } from "../rules/validate.ts";
import { originsOf } from "./origins.ts";
import { type Pair, selectedLists } from "./pairs.ts";
import { readPairs } from "./read-pairs.ts";
import type { Custom, Side, SuppliedUnion, Table } from "./table.ts";
import { translate } from "./translate.ts";
import { checkDiscard, checkFill, checkFolds } from "./validate.ts";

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
    case "hide": {
      const eachItem = rule.when !== undefined && schema.type === "array" && !isWildcard(path.at(-1) as Step);
      return { ...side, hidden: [...side.hidden, { path: eachItem ? [...path, ITEM] : path, when: rule.when }] };
    }
    case "keep":
      return { ...side, keep: [...side.keep, withoutSelectors(path)] };
    case "listKey":
      return { ...side, listKeys: [...side.listKeys, { path: withoutSelectors(path), fields: rule.fields }] };
    case "exclusive":
      return { ...side, exclusive: [...side.exclusive, { path: withoutSelectors(path), fields: rule.fields }] };
    case "union": {
      const { discriminator } = rule;
      const tag = childSchema(schema, discriminator) as Schema;
      const members = Object.entries(rule.members).map(([key, field]) => ({ value: keyAs(key, tag), field }));
      return { ...side, unions: [...side.unions, { path, discriminator, members }] };
    }
  }
}

const NO_RULES = {
  fills: [],
  discarded: [],
  consumed: [],
  hidden: [],
  keep: [],
  listKeys: [],
  exclusive: [],
  unions: [],
};

/** `pairs` lead away from this version. */
function readSide(version: Version, rules: readonly FlatRule[], pairs: readonly Pair[]): Side {
  let side: Side = { ...version, ...NO_RULES, written: [], shiftingLists: [] };
  for (const rule of rules) if ("version" in rule && rule.version === version.name) side = withRule(side, rule);
  // The field that becomes a map's key, or that selects an item, identifies items as a `listKey` does.
  const mapKeys = pairs.flatMap(({ from, codec }) => {
    const key = listToMapKey(codec);
    return key === undefined ? [] : [{ path: asPattern(from), fields: [key] }];
  });
  const selected = pairs.flatMap(({ kind, from }) => (kind === "copy" ? [] : selectedLists(from)));
  const thinned = [...side.hidden.map(({ path }) => path), ...side.discarded, ...side.consumed]
    .filter((path) => path.at(-1) === ITEM || isSelector(path.at(-1)))
    .map((path) => withoutSelectors(path.slice(0, -1)));
  return {
    ...side,
    listKeys: [...side.listKeys, ...mapKeys, ...selected],
    shiftingLists: [...selected.map(({ path }) => path), ...thinned],
  };
}

/** Completes the source of one direction with what the rules on its target imply for it. */
function completeSource(forward: Table, back: Table): Side {
  const { source, target } = forward;
  const undiscarding = { ...back, source: { ...back.source, discarded: [] } };
  // A field that both versions have is discarded in both, in whichever of them the rule spells it.
  const discarded = target.discarded.flatMap((path) => {
    const origins = originsOf(forward, undiscarding, path);
    checkDiscard(path, origins, target.name);
    return origins.paths;
  });
  const shifting = target.shiftingLists.flatMap((list) => translate(back, list).map(({ path }) => asPattern(path)));
  return {
    ...source,
    discarded: [...source.discarded, ...discarded],
    written: back.pairs.map(({ to }) => asPattern(to)),
    shiftingLists: [...source.shiftingLists, ...shifting],
  };
}

/** The unions of a direction's source whose discriminator it leaves behind, so that the opposite one supplies it. */
function unionsToSupply(leaving: Table): SuppliedUnion[] {
  return leaving.source.unions.flatMap((union) => {
    const shows = (field: string): boolean => translate(leaving, [...union.path, field]).length > 0;
    if (shows(union.discriminator)) return [];
    return { ...union, offersChoice: union.members.filter(({ field }) => shows(field)).length > 1 };
  });
}

function reversed(pair: Pair): Pair {
  return { ...pair, from: pair.to, to: pair.from, codec: pair.codec && invert(pair.codec) };
}

/** Checks a link's rules, and gives the table of the way up and of the way down. */
export function readTables(rules: readonly FlatRule[], from: Version, to: Version): [up: Table, down: Table] {
  for (const rule of rules) validateRule(rule, from, to);
  const { pairs, prefixes } = readPairs(rules, from, to);
  const back = pairs.filter(({ kind }) => kind === "move").map(reversed);
  const [left, right] = [readSide(from, rules, pairs), readSide(to, rules, back)];
  const customRules = rules.filter((rule) => rule.rule === "custom");
  const customs = (way: "up" | "down"): Custom[] =>
    customRules.flatMap((rule) => {
      const [run, prefix] = [rule[way], prefixes.get(rule)];
      return run ? { run, prefix: prefix && way === "down" ? reversed(prefix) : prefix } : [];
    });
  const common = { opaque: customRules.length > 0, suppliedUnions: [] };
  const up: Table = { ...common, source: left, target: right, pairs, customs: customs("up") };
  const down: Table = { ...common, source: right, target: left, pairs: back, customs: customs("down") };
  checkFolds(up, down);
  const [first, second] = [completeSource(up, down), completeSource(down, up)];
  return [
    { ...up, source: first, target: second, suppliedUnions: unionsToSupply(down) },
    { ...down, source: second, target: first, suppliedUnions: unionsToSupply(up) },
  ];
}
