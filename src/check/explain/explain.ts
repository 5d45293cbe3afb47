import { exposeInternal, hopsOf, linkBetween } from "../../core/convert/routes.ts";
import type { Conversion, HiddenField, RestoredField } from "../../core/convert/types.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import { findUnknownFields } from "../../core/crd/schema.ts";
import { isConversionError } from "../../core/errors.ts";
import { formatPath, parsePath } from "../../core/json/path.ts";
import type { JsonObject } from "../../core/json/value.ts";
import type { PreservedAnnotation } from "../../core/preserve/stored/annotations.ts";
import { readPreserved, withoutPreserved } from "../../index.ts";
import { hiddenPart } from "../../manifests/convert-object.ts";
import { type AppliedRule, appliedRules } from "./applied-rules.ts";

/** What one link does to the object. */
export interface LinkStep {
  readonly from: string;
  readonly to: string;
  readonly rules: readonly AppliedRule[];
  /** What `to` cannot give back of the object in `from`: fields, items, or only their exact form. */
  readonly hidden: readonly string[];
  /** False if hooks have no way back, so that those values are lost. */
  readonly preserves: boolean;
}

/** The object in another version, or why it has no form there. */
export type VersionView =
  | { readonly version: string; readonly object: JsonObject; readonly steps: readonly LinkStep[] }
  | { readonly version: string; readonly failure: string };

export interface AnnotationView extends PreservedAnnotation {
  /** Why a conversion drops it, or a part of it. */
  readonly dropped?: string;
  /** Whether the function has its link. If not, it passes through untouched. */
  readonly linked: boolean;
  /** Whether the object has come back to the version that it belongs to, which makes it void. */
  readonly outdated: boolean;
}

export interface Explanation {
  readonly object: JsonObject;
  readonly version: string;
  /** The object's fields that the function's schema of its version lacks. */
  readonly unknown: readonly string[];
  readonly annotations: readonly AnnotationView[];
  /** Each value in those annotations, and what would become of it. */
  readonly preserved: readonly RestoredField[];
  readonly views: readonly VersionView[];
}

/** What the conversion's callbacks told on the way to one version. */
interface Trace {
  readonly result: JsonObject | Error;
  readonly hidden: readonly HiddenField[];
  readonly restored: readonly RestoredField[];
  readonly dropped: ReadonlyMap<string, string>;
}

async function trace(conversion: Conversion, object: JsonObject, to: string): Promise<Trace> {
  const [hidden, restored, dropped] = [[] as HiddenField[], [] as RestoredField[], new Map<string, string>()];
  const result = await conversion
    .convertAsync(object, to, {
      onHidden: (field) => hidden.push(field),
      onRestore: (field) => restored.push(field),
      onDropped: ({ annotation, reason }) => dropped.set(annotation, reason),
    })
    .catch((error: unknown) => {
      if (isConversionError(error)) return error;
      throw error;
    });
  return { result, hidden, restored, dropped };
}

async function stepsOf(
  conversion: Conversion,
  object: JsonObject,
  route: readonly string[],
  { hidden }: Trace,
): Promise<LinkStep[]> {
  const steps: LinkStep[] = [];
  for (const [from, to] of hopsOf(route)) {
    const source = withoutPreserved(await conversion.convertAsync(object, from));
    const result = await conversion.convertAsync(source, to, { preserve: false });
    const rules = await appliedRules({ conversion, from, to, source, result });
    const paths = new Set(hidden.flatMap(({ version, path }) => (version === from ? path : [])));
    const parts = [...paths]
      .map(parsePath)
      .map((path) => hiddenPart(path, source, result, conversion.translate(from, to, path)));
    steps.push({ from, to, rules, hidden: parts, preserves: linkBetween(conversion, to, from) !== undefined });
  }
  return steps;
}

export interface ExplainOptions {
  /** The object's own. */
  readonly version: string;
  /** The versions to describe. What its annotations would restore is told for all. */
  readonly shown: readonly string[];
  /** Gives the full CRD, which is needed only to look into internal versions. */
  manifest(): CrdManifest;
}

/** Converts one object to every other version, and says why each looks as it does. */
export async function explain(
  conversion: Conversion,
  object: JsonObject,
  { version, shown, manifest }: ExplainOptions,
): Promise<Explanation> {
  const hasInternal = Object.keys(conversion.internal).length > 0;
  const stepwise = hasInternal ? exposeInternal(conversion, manifest()).conversion : conversion;
  const views: VersionView[] = [];
  const preserved: RestoredField[] = [];
  const dropped = new Map<string, string>();
  for (const to of conversion.versions.filter((other) => other !== version)) {
    const traced = await trace(conversion, object, to);
    const { result, restored } = traced;
    // Every route across a link restores the same values, so each link is reported once.
    const known = new Set(preserved.map(({ link }) => link));
    preserved.push(...restored.filter(({ link }) => !known.has(link)));
    for (const [annotation, reason] of traced.dropped) dropped.set(annotation, reason);
    if (!shown.includes(to)) continue;
    if (result instanceof Error) views.push({ version: to, failure: result.message });
    else {
      const steps = await stepsOf(stepwise, object, conversion.route(version, to) ?? [], traced);
      views.push({ version: to, object: result, steps });
    }
  }
  const annotations = readPreserved(object).map((one): AnnotationView => {
    const [owner = "", hider = ""] = one.link ?? [];
    const linked = linkBetween(conversion, hider, owner) !== undefined;
    const outdated = linked && conversion.route(version, hider)?.includes(owner) === true;
    return { ...one, dropped: dropped.get(one.annotation), linked, outdated };
  });
  const unknown: string[] = [];
  findUnknownFields(conversion.schema(version), object, (path) => unknown.push(formatPath(path)));
  return { object, version, unknown, annotations, preserved, views };
}
