import { groupPath } from "../compare/group-path.ts";
import type { Views } from "../compare/kube-object.ts";
import { counted } from "../compare/tally.ts";
import { withDefaults } from "../core/crd/defaults.ts";
import { type CrdManifest, servedVersions } from "../core/crd/manifest.ts";
import { readRoot, type Shape } from "../core/crd/openapi.ts";
import type { Schema } from "../core/crd/schema.ts";
import { violations } from "../core/crd/validation/violations.ts";
import { lazy } from "../core/lazy.ts";
import { liveSchemas } from "./schema-drift.ts";

/** Tells why the versions of a CRD would refuse objects, and keeps track of the CEL rules that it met. */
export class Validity {
  readonly #versions: () => { name: string; shape: Shape; schema: Schema }[];
  readonly #evaluated = new Set<string>();
  readonly #skipped = new Set<string>();

  constructor(crd: CrdManifest, versions: readonly string[] = servedVersions(crd)) {
    this.#versions = lazy(() =>
      crd.spec.versions
        .filter(({ name }) => versions.includes(name))
        .map(({ name, schema }) => ({
          name,
          shape: readRoot(schema.openAPIV3Schema),
          schema: liveSchemas(crd).get(name) as Schema,
        })),
    );
  }

  /** What is wrong with one object, as in `v2 spec.owner is required`. */
  faults(views: Views): string[] {
    const onRule = (rule: string, evaluated: boolean): unknown =>
      (evaluated ? this.#evaluated : this.#skipped).add(rule);
    return this.#versions().flatMap(({ name, shape, schema }) => {
      const view = views.get(name);
      if (view === undefined || view instanceof Error) return [];
      return Array.from(
        violations(shape, withDefaults(schema, view), onRule),
        ({ path, reason }) => `${name} ${groupPath(schema, path)} ${reason}`,
      );
    });
  }

  /** Of the CEL rules that applied to an object so far, how many were always evaluated, and how many were not. */
  get cel(): CelCounts {
    const evaluated = [...this.#evaluated].filter((rule) => !this.#skipped.has(rule)).length;
    return { evaluated, notEvaluated: this.#skipped.size };
  }
}

export interface CelCounts {
  readonly evaluated: number;
  readonly notEvaluated: number;
}

export function describeCel({ evaluated, notEvaluated }: CelCounts): string {
  if (evaluated + notEvaluated === 0) return "No CEL rule applies to these objects, so none was evaluated.";
  const rest = `; not evaluated: ${notEvaluated}, as for oldSelf or a function that only Kubernetes has`;
  return `${counted(evaluated, "CEL rule")} evaluated${notEvaluated > 0 ? rest : ""}.`;
}
