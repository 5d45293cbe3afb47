import { linkBetween, rulesOf, withEffects } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { differences } from "../../core/json/diff.ts";
import { formatPath } from "../../core/json/path.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { type Effect, isTwoWay, type Place } from "../../core/rules/effects.ts";
import type { CompiledRule } from "../../core/rules/rule.ts";
import { firstMatch } from "../../manifests/findings.ts";
import { rowText } from "../rows.ts";

/** What one rule does to one object. */
export interface AppliedRule {
  /** As in the table of `check`, such as `moved` or `filled`. */
  readonly label: string;
  readonly text: string;
}

/** One object on its way across one link, without annotations of ours. */
interface Crossing {
  readonly conversion: Conversion;
  readonly from: string;
  readonly to: string;
  readonly source: JsonObject;
  readonly result: JsonObject;
}

function has(object: JsonObject, { path }: Place): boolean {
  return firstMatch(object, path) !== undefined;
}

function changedPlaces(before: JsonObject, after: JsonObject): string[] {
  return differences(before, after, "byIndex").flatMap(({ place }) => (place === "apiVersion" ? [] : place));
}

/** The places of the result that would differ without one effect. */
async function placesChangedBy(effect: Effect, { conversion, to, source, result }: Crossing): Promise<string[]> {
  const without = withEffects(conversion, (other) => (other === effect ? [] : other));
  return changedPlaces(await without.convertAsync(source, to, { preserve: false }), result);
}

async function explainEffect(effect: Effect, rule: CompiledRule, crossing: Crossing): Promise<AppliedRule[]> {
  const { from, source, result } = crossing;
  const { name, link, description } = rule;
  const byTrial = async (label: string, why: string): Promise<AppliedRule[]> =>
    (await placesChangedBy(effect, crossing)).map((place) => ({ label, text: `${place}  (${why})` }));
  switch (effect.effect) {
    case "pair": {
      const forward = from === link.from;
      const [start, end] = forward ? [effect.from, effect.to] : [effect.to, effect.from];
      if (!has(source, start) || !(forward || isTwoWay(effect))) return [];
      const text = rowText({ ...description, path: formatPath(start.path), target: formatPath(end.path) });
      return [{ label: description.what, text: has(result, end) ? text : `${text}, but the value has no form there` }];
    }
    case "remove":
      if (effect.fate === "hidden") return effect.version === from ? byTrial("left out", name) : [];
      // Where both versions have a discarded field, it goes in both directions.
      return has(source, effect) && (effect.version === from || !has(result, effect))
        ? [{ label: effect.fate, text: formatPath(effect.path) }]
        : [];
    case "supply":
      return effect.version === from ? [] : byTrial(description.what, name);
    case "code":
      return effect.from.version === from ? byTrial("by code", `${name}'s ${from === link.from ? "up" : "down"}`) : [];
    case "hint":
      return effect.union && effect.version !== from ? byTrial("filled", `${name}: the member that is set`) : [];
  }
}

/** The rules of one link that do something to this object. Any other field is copied by its path, or hidden. */
export async function appliedRules(crossing: Crossing): Promise<AppliedRule[]> {
  const link = linkBetween(crossing.conversion, crossing.from, crossing.to);
  if (link?.crdshift !== "link") {
    const places = changedPlaces(crossing.source, crossing.result);
    return places.map((place) => ({ label: "by code", text: `${place}  (${link?.name})` }));
  }
  const applied: AppliedRule[] = [];
  for (const rule of rulesOf(crossing.conversion, link.from, link.to)) {
    for (const effect of rule.effects) applied.push(...(await explainEffect(effect, rule, crossing)));
  }
  return applied;
}
