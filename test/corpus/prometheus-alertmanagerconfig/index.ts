import { conversion, custom, enumMap, fill, fold, link, listKey, move, under } from "crdshift";
import { alertmanagerConfig } from "./alertmanagerconfig.gen.ts";

type Route = { matchers?: { regex?: boolean; matchType?: string }[]; routes?: unknown };

const listOf = <T>(value: T[] | unknown): T[] =>
  Array.isArray(value) ? value.filter((item) => item instanceof Object) : [];

/** Child routes nest to any depth and have no schema, so no path can name their matchers. */
function upgradeChildren(route: Route): void {
  for (const child of listOf<Route>(route.routes)) {
    for (const matcher of listOf<NonNullable<Route["matchers"]>[number]>(child.matchers)) {
      matcher.matchType ??= matcher.regex ? "=~" : "=";
      delete matcher.regex;
    }
    upgradeChildren(child);
  }
}

export default [
  conversion(alertmanagerConfig, [
    link("v1alpha1", "v1beta1", [
      move("spec.muteTimeIntervals", "spec.timeIntervals"),
      under(
        ["spec.inhibitRules[].sourceMatch", "spec.inhibitRules[].targetMatch", "spec.route.matchers"],
        [
          fold("[].regex", "[].matchType", { prefer: "new", codec: enumMap({ true: "=~", false: "=" }) }),
          fill("v1beta1", "[].matchType", "="),
          listKey("v1alpha1", "", ["name"]),
        ],
      ),
      listKey("v1alpha1", "spec.receivers", ["name"]),
      under("spec.route", [custom({ up: (_source, draft) => upgradeChildren(draft) })]),
    ]),
  ]),
];
