import { linkBetween, rulesOf, withRules } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { differences } from "../../core/json/diff.ts";
import { parsePath } from "../../core/json/path.ts";
import type { JsonObject } from "../../core/json/value.ts";
import type { FlatRule, Link } from "../../core/rules/types.ts";
import { firstMatch } from "../../manifests/findings.ts";
import { rowText, ruleRow } from "../rows.ts";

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

function has(object: JsonObject, path: string): boolean {
  return firstMatch(object, parsePath(path)) !== undefined;
}

function changedPlaces(before: JsonObject, after: JsonObject): string[] {
  return differences(before, after, "byIndex").flatMap(({ place }) => (place === "apiVersion" ? [] : place));
}

/** The places of the result that would differ without one rule. */
async function effectOf({ conversion, to, source, result }: Crossing, link: Link, index: number): Promise<string[]> {
  let position = 0;
  const without = withRules(conversion, (rule, own) => (own === link && position++ === index ? [] : rule));
  return changedPlaces(await without.convertAsync(source, to, { preserve: false }), result);
}

async function explainRule(crossing: Crossing, link: Link, rule: FlatRule, index: number): Promise<AppliedRule[]> {
  const { from, source, result } = crossing;
  const row = ruleRow(rule, link.from);
  const byEffect = async (label: string, why: string): Promise<AppliedRule[]> =>
    (await effectOf(crossing, link, index)).map((place) => ({ label, text: `${place}  (${why})` }));
  switch (rule.rule) {
    case "move":
    case "copy":
    case "fold": {
      const forward = from === link.from;
      const [path, target] = forward ? [rule.from, rule.to] : [rule.to, rule.from];
      if (!has(source, path) || (!forward && rule.rule !== "move")) return [];
      const fate = has(result, target) ? "" : ", but the value has no form there";
      return [{ label: row.what, text: rowText({ ...row, path, target }) + fate }];
    }
    case "discard":
    case "consume":
      // Where both versions have a discarded field, it goes in both directions.
      return has(source, rule.path) && (rule.version === from || !has(result, rule.path))
        ? [{ label: row.what, text: rule.path }]
        : [];
    case "fill":
      return rule.version === from ? [] : byEffect("filled", "fill");
    case "custom":
      return byEffect("by code", `custom's ${from === link.from ? "up" : "down"}`);
    case "union":
      return rule.version === from ? [] : byEffect("filled", "union: the member that is set");
    case "hide":
      return rule.version === from ? byEffect("left out", "hide") : [];
    case "keep":
    case "listKey":
    case "exclusive":
      return [];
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
  for (const [index, rule] of rulesOf(link).entries())
    applied.push(...(await explainRule(crossing, link, rule, index)));
  return applied;
}
