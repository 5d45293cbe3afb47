import { asPattern, ITEM, isSelector, type Path, withoutSelectors } from "../json/path.ts";
import { inverse, listToMapKey } from "../rules/codecs/definition.ts";
import { effectsIn, type Place } from "../rules/effects.ts";
import type { Version } from "../rules/resolve-path.ts";
import type { CompiledRule } from "../rules/rule.ts";
import { toSupply } from "./derived.ts";
import { originsOf } from "./origins.ts";
import { movesAmong, type Pair, selectedLists } from "./pairs.ts";
import { readPairs } from "./read-pairs.ts";
import type { Custom, Side, SuppliedUnion, Table } from "./table.ts";
import { translate } from "./translate.ts";
import { checkDiscard, checkFolds } from "./validate.ts";

/** Sorts the effects on one version. `pairs` lead away from it. */
function readSide(version: Version, rules: readonly CompiledRule[], pairs: readonly Pair[]): Side {
  const isOwn = (place: Place): boolean => place.version === version.name;
  const [removals, hints] = [effectsIn(rules, "remove").filter(isOwn), effectsIn(rules, "hint").filter(isOwn)];
  const pathOf = ({ path }: Place): Path => path;
  // The field that becomes a map's key, or that selects an item, identifies items as a `listKey` does.
  const mapKeys = pairs.flatMap(({ from, codec }) => {
    const key = listToMapKey(codec);
    return key === undefined ? [] : [{ path: asPattern(from), fields: [key] }];
  });
  const selected = pairs.flatMap(({ keepsSource, from }) => (keepsSource ? [] : selectedLists(from)));
  const keyed = hints.flatMap(({ path, keys }) => (keys ? { path: withoutSelectors(path), fields: keys } : []));
  const thinned = removals
    .filter(({ path }) => path.at(-1) === ITEM || isSelector(path.at(-1)))
    .map(({ path }) => withoutSelectors(path.slice(0, -1)));
  return {
    ...version,
    fills: [],
    derived: [],
    hidden: removals.filter(({ fate }) => fate === "hidden"),
    discarded: removals.filter(({ fate }) => fate === "discarded").map(pathOf),
    consumed: removals.filter(({ fate }) => fate === "consumed").map(pathOf),
    listKeys: [...keyed, ...mapKeys, ...selected],
    exclusive: hints.flatMap(({ path, exclusive: fields }) => (fields ? { path: withoutSelectors(path), fields } : [])),
    keep: hints.filter(({ lasting }) => lasting).map(({ path }) => withoutSelectors(path)),
    unions: hints.flatMap(({ path, union }) => (union ? { path, ...union } : [])),
    written: [],
    shiftingLists: [...selected.map(({ path }) => path), ...thinned],
  };
}

/** Completes the source of one direction with what the rules on its target imply for it. */
function completeSource(forward: Table, back: Table, rules: readonly CompiledRule[]): Side {
  const { source, target } = forward;
  const undiscarding = { ...back, source: { ...back.source, discarded: [] } };
  // A field that both versions have is discarded in both, in whichever of them the rule spells it.
  const discarded = target.discarded.flatMap((path) => {
    const origins = originsOf(forward, undiscarding, path);
    checkDiscard(path, origins, target.name);
    return origins.paths;
  });
  const shifting = target.shiftingLists.flatMap((list) => translate(back, list).map(({ path }) => asPattern(path)));
  // Parents first, so that one fill can make the place for the next.
  const supplies = effectsIn(rules, "supply")
    .filter(({ version }) => version === source.name)
    .sort((a, b) => a.path.length - b.path.length)
    .map((effect) => toSupply(effect, (parent) => translate(forward, parent).length > 0));
  return {
    ...source,
    fills: supplies.filter(({ derived }) => !derived),
    derived: supplies.filter(({ derived }) => derived),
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
  return { ...pair, from: pair.to, to: pair.from, codec: pair.codec && inverse(pair.codec) };
}

/** Checks that a link's rules agree with each other, and gives the table of the way up and of the way down. */
export function readTables(rules: readonly CompiledRule[], from: Version, to: Version): [up: Table, down: Table] {
  const { pairs, prefixes } = readPairs(rules, from, to);
  const back = movesAmong(pairs).map(reversed);
  const [left, right] = [readSide(from, rules, pairs), readSide(to, rules, back)];
  const code = effectsIn(rules, "code");
  const customs = (source: Version): Custom[] =>
    code
      .filter((effect) => effect.from.version === source.name)
      .map((effect) => {
        const prefix = prefixes.get(effect);
        return { run: effect.run, prefix: prefix && source === to ? reversed(prefix) : prefix };
      });
  const common = { opaque: code.length > 0, suppliedUnions: [] };
  const up: Table = { ...common, source: left, target: right, pairs, customs: customs(from) };
  const down: Table = { ...common, source: right, target: left, pairs: back, customs: customs(to) };
  checkFolds(up, down);
  const [first, second] = [completeSource(up, down, rules), completeSource(down, up, rules)];
  return [
    { ...up, source: first, target: second, suppliedUnions: unionsToSupply(down) },
    { ...down, source: second, target: first, suppliedUnions: unionsToSupply(up) },
  ];
}
