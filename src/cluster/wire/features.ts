import type { CrdManifest } from "../../core/crd/manifest.ts";
import { ANY_SHAPE, readRoot, type Shape } from "../../core/crd/openapi.ts";
import { getOwn, type Json } from "../../core/json/value.ts";
import { minorOf } from "../api/client.ts";

/** The minor release from which each field of a CRD takes effect without a feature gate. */
const SINCE = {
  deprecated: 19,
  deprecationWarning: 19,
  "x-kubernetes-validations": 25,
  messageExpression: 27,
  reason: 28,
  fieldPath: 28,
  optionalOldSelf: 30,
  selectableFields: 31,
};
type Feature = keyof typeof SINCE;

const OF_VERSIONS: readonly Feature[] = ["deprecated", "deprecationWarning", "selectableFields"];
const OF_RULES: readonly Feature[] = ["messageExpression", "reason", "fieldPath", "optionalOldSelf"];
/** The first release with apiextensions.k8s.io/v1. */
export const OLDEST_MINOR = 16;

function featuresUsed(crd: CrdManifest): Set<Feature> {
  const used = new Set<Feature>();
  const note = (holder: Json, features: readonly Feature[]): void => {
    for (const feature of features) {
      const value = getOwn(holder, feature);
      if (Array.isArray(value) ? value.length > 0 : value) used.add(feature);
    }
  };
  const visit = ({ node, properties, items, values }: Shape): void => {
    const rules = node["x-kubernetes-validations"];
    note(node, ["x-kubernetes-validations"]);
    for (const rule of Array.isArray(rules) ? rules : []) note(rule, OF_RULES);
    for (const child of [...properties.values(), items, values]) if (child && child !== ANY_SHAPE) visit(child);
  };
  for (const version of crd.spec.versions) {
    note(version, OF_VERSIONS);
    visit(readRoot(version.schema.openAPIV3Schema));
  }
  return used;
}

/**
 * The features of `wanted` that this server would drop. Its own dry run of the CRD tells, feature gates included;
 * without one, its version does.
 */
export function ignoredFeatures(wanted: CrdManifest, serverVersion: string, accepted?: CrdManifest): string[] {
  const kept = accepted && featuresUsed(accepted);
  return [...featuresUsed(wanted)]
    .filter((feature) => (kept ? !kept.has(feature) : SINCE[feature] > minorOf(serverVersion)))
    .map(
      (feature) =>
        `${OF_RULES.includes(feature) ? "x-kubernetes-validations[]." : ""}${feature} (needs 1.${SINCE[feature]})`,
    );
}
