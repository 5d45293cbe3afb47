import { groupPath } from "../../compare/group-path.ts";
import { displayName, type KubeObject, type Views } from "../../compare/kube-object.ts";
import { counted, Groups } from "../../compare/tally.ts";
import { withDefaults } from "../../core/crd/defaults.ts";
import { type CrdManifest, servedVersions } from "../../core/crd/manifest.ts";
import { readRoot } from "../../core/crd/openapi.ts";
import { violations } from "../../core/crd/validation/violations.ts";
import { lazy } from "../../core/lazy.ts";
import type { Definition } from "../api/crds.ts";
import { liveSchemas } from "../api/schemas.ts";
import { aboutObjects, type Finding, finding, type Severity } from "./finding.ts";
import { isOldVersion } from "./versions.ts";

/** Of the CEL rules that applied to an object, how many were always evaluated, and how many were not. */
export interface CelCounts {
  readonly evaluated: number;
  readonly notEvaluated: number;
}

export function describeCel({ evaluated, notEvaluated }: CelCounts): string {
  if (evaluated + notEvaluated === 0) return "No CEL rule applies to these objects, so none was evaluated.";
  const rest = `; not evaluated: ${notEvaluated}, as for oldSelf or a function that only Kubernetes has`;
  return `${counted(evaluated, "CEL rule")} evaluated${notEvaluated > 0 ? rest : ""}.`;
}

/** Tells what is wrong with an object in one version of a CRD, as in `v2 spec.owner is required`. */
function validator(crd: CrdManifest, version: string, onRule?: (rule: string, evaluated: boolean) => void) {
  const declared = crd.spec.versions.find(({ name }) => name === version);
  const shape = lazy(() => readRoot(declared?.schema.openAPIV3Schema ?? {}));
  return (views: Views): string[] => {
    const [view, schema] = [views.get(version), liveSchemas(crd).get(version)];
    if (!schema || !view || view instanceof Error) return [];
    return Array.from(
      violations(shape(), withDefaults(schema, view), onRule),
      ({ path, reason }) => `${version} ${groupPath(schema, path)} ${reason}`,
    );
  };
}

/** Finds the objects that a version which stays served would refuse. */
export class Validity {
  readonly #evaluated = new Set<string>();
  readonly #skipped = new Set<string>();
  readonly #versions;

  constructor(crd: Definition, next: CrdManifest | undefined, retire: string | undefined) {
    const onRule = (rule: string, evaluated: boolean): unknown =>
      (evaluated ? this.#evaluated : this.#skipped).add(rule);
    this.#versions = servedVersions(next ?? crd)
      .filter((version) => version !== retire)
      .map((version) => ({
        version,
        faults: validator(next ?? crd, version, onRule),
        faultsToday: next && validator(crd, version),
        newly: new Groups(),
        already: new Groups(),
        // It is usual that an old version cannot express every object. And an upgrade is not to blame for what it finds.
        severity: (next || isOldVersion(crd, version) ? "note" : "warning") as Severity,
      }));
  }

  add({ metadata }: KubeObject, today: Views, outcomes: readonly Views[]): void {
    for (const { version, faults, faultsToday, newly, already } of this.#versions) {
      const found = outcomes.flatMap(faults);
      // Of an object that the cluster cannot convert today, nobody can say that a fault is new.
      const canCompare = faultsToday && found.length > 0 && !(today.get(version) instanceof Error);
      const known = canCompare ? faultsToday(today) : found;
      newly.add(
        displayName(metadata),
        found.filter((fault) => !known.includes(fault)),
      );
      already.add(
        displayName(metadata),
        found.filter((fault) => known.includes(fault)),
      );
    }
  }

  get cel(): CelCounts {
    const evaluated = [...this.#evaluated].filter((rule) => !this.#skipped.has(rule)).length;
    return { evaluated, notEvaluated: this.#skipped.size };
  }

  findings(): Finding[] {
    return this.#versions.flatMap(({ version, newly, already, severity }) => {
      const remedy = `Correct them in a version that shows these fields, give the field a default or a fill rule, or loosen the schema of ${version}.`;
      const message = `Writes through ${version} can fail, since it`;
      return [
        ...aboutObjects(newly, finding("invalid", "warning", `${message} would newly refuse`, remedy)),
        ...aboutObjects(already, finding("invalid", severity, `${message} refuses`, remedy)),
      ];
    });
  }
}
