import { compactCrd } from "../crd/crd.ts";
import type { CrdManifest } from "../crd/manifest.ts";
import { matchesPrefix, type Path } from "../json/path.ts";
import { type Supply, toSupply } from "../mapping/derived.ts";
import { mapsMembers } from "../rules/codecs/definition.ts";
import { type Effect, effectsIn, isTwoWay } from "../rules/effects.ts";
import type { ExternalLink, Link } from "../rules/links.ts";
import { asRule, type CompiledRule, type Rule } from "../rules/rule.ts";
import { conversion as define } from "./conversion.ts";
import type { Conversion } from "./types.ts";

/** The link that converts from one version to its neighbour. */
export function linkBetween(conversion: Conversion, from: string, to: string): Link | ExternalLink | undefined {
  return conversion.links.find(
    (link) =>
      (link.from === from && link.to === to) || (link.crdshift === "link" && link.from === to && link.to === from),
  );
}

/** The rules of the link between two neighbours. */
export function rulesOf({ rules }: Conversion, a: string, b: string): CompiledRule[] {
  return rules.filter(({ link }) => (link.from === a && link.to === b) || (link.from === b && link.to === a));
}

/** The effects of one sort: of all links, or of those on the way between two versions. */
export function effectsOf<Sort extends Effect["effect"]>(
  conversion: Conversion,
  sort: Sort,
  ...ends: [] | [from: string, to: string]
): Extract<Effect, { effect: Sort }>[] {
  if (ends.length === 0) return effectsIn(conversion.rules, sort);
  return hopsOf(conversion.route(...ends) ?? []).flatMap((hop) => effectsIn(rulesOf(conversion, ...hop), sort));
}

/** The fields of `version` that are derived on the way from another version. */
export function derivedFields(conversion: Conversion, version: string, other: string): Supply[] {
  const [own, next] = conversion.route(version, other) ?? [];
  if (own === undefined || next === undefined) return [];
  return effectsOf(conversion, "supply", own, next)
    .filter((effect) => effect.derived && effect.version === own)
    .map((effect) => toSupply(effect, (parent) => conversion.translate(own, next, parent).length > 0));
}

/** Whether a round trip may rightly differ from its source: in a value, or in a spelling. */
export function dropsAnything(conversion: Conversion): boolean {
  return (
    effectsOf(conversion, "remove").some(({ fate }) => fate !== "hidden") ||
    effectsOf(conversion, "pair").some((pair) => isTwoWay(pair) && pair.codec?.normalizes)
  );
}

/** The same conversion with each effect replaced by what `change` gives. */
export function withEffects(
  original: Conversion,
  change: (effect: Effect, rule: CompiledRule) => Effect | [],
): Conversion {
  const changed = (rule: CompiledRule): Rule =>
    asRule({ ...rule, effects: rule.effects.flatMap((effect) => change(effect, rule)) });
  const links = original.links.map((link) =>
    link.crdshift === "link" ? { ...link, rules: rulesOf(original, link.from, link.to).map(changed) } : link,
  );
  return define(original.crd, links, original.internal);
}

/** Whether a hook or a custom function runs between two neighbours, so that the rules do not tell the whole story. */
export function runsCode(conversion: Conversion, from: string, to: string): boolean {
  const isExternal = linkBetween(conversion, from, to)?.crdshift === "external-link";
  return isExternal || effectsIn(rulesOf(conversion, from, to), "code").length > 0;
}

/**
 * Tells whether the custom functions on the way name each field of a path, below spec, status or their prefix.
 * Code may read a field only under a condition that no generated object meets, but it still has to name it.
 */
export function namedByCode(conversion: Conversion, from: string, to: string): (path: Path) => boolean {
  const route = conversion.route(from, to) ?? [];
  const functions = effectsOf(conversion, "code", from, to)
    .filter((code) => route.indexOf(code.from.version) < route.indexOf(code.to.version))
    .map(({ from: { version, path }, run }) => ({
      version,
      prefix: path,
      words: new Set(String(run).match(/[\w-]+/g)),
    }));
  return (path) =>
    functions.some(({ version, prefix, words }) => {
      const [own] = version === from ? [path] : conversion.translate(from, version, path).map((one) => one.path);
      if (own === undefined || !matchesPrefix(own, prefix)) return false;
      const names = own.slice(prefix.length || Math.min(1, own.length - 1)).filter((step) => typeof step === "string");
      return names.length > 0 && names.every((name) => words.has(name));
    });
}

export function hopsOf(versions: readonly string[]): [from: string, to: string][] {
  return versions.slice(1).map((to, index) => [versions[index] as string, to]);
}

/** The values of `from` of which a part is discarded on the way, after a codec has taken them apart. */
export function partlyDiscarded(conversion: Conversion, from: string, to: string): Path[] {
  return hopsOf(conversion.route(from, to) ?? []).flatMap(([left, right]) => {
    const earlier = conversion.discards(left, right).flatMap((path) => conversion.translate(left, from, path));
    // The link that takes a value apart may itself discard a part, which no translation then finds.
    const own = effectsOf(conversion, "pair", left, right).flatMap((pair) => {
      const [start, end] = pair.from.version === left ? [pair.from, pair.to] : [pair.to, pair.from];
      const isPart = (path: Path): boolean => path.length > end.path.length && matchesPrefix(path, end.path);
      const takesApart = pair.codec && !mapsMembers(pair.codec) && conversion.discards(right, left).some(isPart);
      return takesApart ? conversion.translate(left, from, start.path) : [];
    });
    return [...earlier.filter(({ exact }) => !exact), ...own].map(({ path }) => path);
  });
}

/** Whether the way back passes the same versions. Only then is anything restored. */
export function isReversible(conversion: Conversion, from: string, to: string): boolean {
  const back = conversion.route(to, from);
  return back !== undefined && conversion.route(from, to)?.join() === back.toReversed().join();
}

/** Every ordered pair of versions that has a route. */
export function routedPairs(conversion: Conversion): [from: string, to: string][] {
  return conversion.versions.flatMap((from) =>
    conversion.versions
      .filter((to) => to !== from && conversion.route(from, to))
      .map((to): [string, string] => [from, to]),
  );
}

/**
 * The same conversion and CRD with the internal versions as ordinary, unserved ones. Checks go link by link, and so must
 * be able to ask for an object in each of them.
 */
export function exposeInternal(
  conversion: Conversion,
  manifest: CrdManifest,
): { conversion: Conversion; manifest: CrdManifest } {
  const added = Object.entries(conversion.internal).map(([name, openAPIV3Schema]) => ({
    name,
    served: false,
    storage: false,
    schema: { openAPIV3Schema },
  }));
  if (added.length === 0) return { conversion, manifest };
  const whole = {
    ...manifest,
    spec: { ...manifest.spec, versions: [...manifest.spec.versions, ...added] },
  } as CrdManifest;
  // An XRD's claim has no such versions yet, and is exposed in its own turn.
  return { conversion: define({ ...compactCrd(whole), claim: undefined }, conversion.links), manifest: whole };
}
