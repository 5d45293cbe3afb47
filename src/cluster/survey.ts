import type { KubeObject } from "../compare/kube-object.ts";
import { displayName, type ObjectName, type Views, versionOf } from "../compare/kube-object.ts";
import { Tally } from "../compare/tally.ts";
import type { JsonObject } from "../core/json/value.ts";
import { MAX_ANNOTATION_BYTES } from "../core/preserve/stored/size-limit.ts";

const NEAR_LIMIT = 0.75;

function annotationBytes(annotations: JsonObject = {}): number {
  return Object.entries(annotations).reduce((sum, [key, value]) => sum + Buffer.byteLength(`${key}${value}`), 0);
}

/** What a pass over a CRD's objects shows, each seen in every version. */
export class Survey {
  objects = 0;
  readonly unconvertible = new Tally();
  readonly nearLimit = new Tally();
  /** For each version, the objects that have a field manager at it, with the managers' names as examples. */
  readonly managers = new Map<string, Tally>();
  /** A few objects that convert. */
  readonly samples: ObjectName[] = [];

  add({ metadata }: KubeObject, views: Views): void {
    this.objects++;
    const shown = displayName(metadata);
    const failure = [...views.values()].find((view) => view instanceof Error)?.message;
    if (failure) this.unconvertible.add(failure.includes(shown) ? failure : `${shown}: ${failure}`);
    else if (this.samples.length < 5) this.samples.push({ name: metadata.name, namespace: metadata.namespace });

    let largest = { bytes: 0, version: "" };
    for (const [version, view] of views) {
      const bytes = view instanceof Error ? 0 : annotationBytes(view.metadata?.annotations);
      if (bytes > largest.bytes) largest = { bytes, version };
    }
    if (largest.bytes > MAX_ANNOTATION_BYTES * NEAR_LIMIT)
      this.nearLimit.add(`${shown}: ${largest.bytes} bytes in ${largest.version}`);

    const byVersion = new Map((metadata.managedFields ?? []).map((entry) => [versionOf(entry), entry.manager]));
    for (const [version, manager] of byVersion) {
      if (!this.managers.has(version)) this.managers.set(version, new Tally());
      this.managers.get(version)?.add(manager ?? "unknown");
    }
  }
}
