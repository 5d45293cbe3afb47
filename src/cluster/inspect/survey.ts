import { displayName, type KubeObject, type ObjectName, type Views } from "../../compare/kube-object.ts";
import { counted, Tally } from "../../compare/tally.ts";
import type { CrdManifest } from "../../core/crd/manifest.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { MAX_ANNOTATION_BYTES } from "../../core/preserve/stored/size-limit.ts";
import { type Definition, storedVersions } from "../api/crds.ts";
import { Clients } from "./clients.ts";
import { type Finding, finding } from "./finding.ts";
import { managerFindings } from "./versions.ts";

const NEAR_LIMIT = 0.75;

function annotationBytes(annotations: JsonObject = {}): number {
  return Object.entries(annotations).reduce((sum, [key, value]) => sum + Buffer.byteLength(`${key}${value}`), 0);
}

/** Counts a kind's objects, those that do not convert or are near the limit of annotations, and their field managers. */
export class Survey {
  objects = 0;
  /** A few objects that convert. */
  readonly samples: ObjectName[] = [];
  readonly clients = new Clients();
  readonly #unconvertible = new Tally();
  readonly #nearLimit = new Tally();
  readonly #crd: Definition;
  readonly #next: CrdManifest | undefined;

  constructor(crd: Definition, next: CrdManifest | undefined) {
    this.#crd = crd;
    this.#next = next;
  }

  /** `outcomes` has the object in every version, once for each version in which it may be stored. */
  add(object: KubeObject, outcomes: readonly Views[]): void {
    const { metadata } = object;
    this.clients.add(object);
    if (this.#crd.xrd) this.clients.addReferences(object);
    this.objects++;
    const shown = displayName(metadata);
    const views = outcomes.flatMap((each) => [...each]);
    const failure = views.map(([, view]) => view).find((view) => view instanceof Error)?.message;
    if (failure) this.#unconvertible.add(failure.includes(shown) ? failure : `${shown}: ${failure}`);
    else if (this.samples.length < 5) this.samples.push({ name: metadata.name, namespace: metadata.namespace });

    let largest = { bytes: 0, version: "" };
    for (const [version, view] of views) {
      const bytes = view instanceof Error ? 0 : annotationBytes(view.metadata?.annotations);
      if (bytes > largest.bytes) largest = { bytes, version };
    }
    if (largest.bytes > MAX_ANNOTATION_BYTES * NEAR_LIMIT)
      this.#nearLimit.add(`${shown}: ${largest.bytes} bytes in ${largest.version}`);
  }

  findings(): Finding[] {
    const [crd, next, unconvertible, nearLimit] = [this.#crd, this.#next, this.#unconvertible, this.#nearLimit];
    const found: Finding[] = [];
    if (unconvertible.count > 0) {
      const which = next
        ? `${unconvertible.count} of ${counted(this.objects, "existing object")}`
        : counted(unconvertible.count, "object");
      const message = `The function does not convert ${which}, and one is enough to stall every list and watch of a version:${unconvertible.lines()}`;
      const remedy = `Fix the function, or edit or delete each in the version in which it is stored (${storedVersions(crd).join(" or ")}).`;
      found.push(finding("objects", "error", message, remedy));
    }
    if (nearLimit.count > 0 && !next) {
      const message = `The annotations of ${counted(nearLimit.count, "object")} are near the limit of ${MAX_ANNOTATION_BYTES} bytes:${nearLimit.lines()}`;
      const remedy =
        "Use server-side apply in place of the last-applied annotation, or give the largest hidden field a place in every version.";
      found.push(finding("annotations", "warning", message, remedy));
    }
    return [
      ...found,
      ...[...this.clients.versions].flatMap((version) =>
        managerFindings(crd, next, version, this.clients.of(version).managed),
      ),
    ];
  }
}
