import { AS_SERVED, localConverter, visibleChanges } from "../../compare/converter.ts";
import { displayName, type KubeObject, type Views } from "../../compare/kube-object.ts";
import { isMereSpelling } from "../../compare/spelling.ts";
import { counted, Groups } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { servedVersions, storageVersion } from "../../core/crd/manifest.ts";
import { hash } from "../../core/json/hash.ts";
import { asPattern, matchesPrefix, parsePath } from "../../core/json/path.ts";
import { equal } from "../../core/json/value.ts";
import { readPreserved, withoutPreserved } from "../../core/preserve/stored/annotations.ts";
import type { Definition } from "../api/crds.ts";
import { withoutAnnotations } from "../api/objects.ts";
import { aboutObjects, type Finding, finding, NO_REMEDY } from "./finding.ts";

function ownEntries(object: KubeObject, version: string): ReturnType<typeof readPreserved> {
  return readPreserved(object).filter(({ link }) => link?.[0] === version);
}

function markOf({ metadata }: KubeObject, annotation: string): string {
  return hash([metadata.uid, metadata.annotations?.[annotation] ?? null], 12);
}

/** Collects what exists only in the annotations of a version that is to be retired. It names fields and objects, but no value. */
export class Remains {
  readonly version: string;
  /** How many objects have annotations to remove. */
  objects = 0;
  /** The fields whose values would be lost. */
  readonly fields = new Groups();
  /** The fields whose values the storage version has, and spells otherwise. */
  readonly spellings = new Groups();
  /** How many annotations stay, because `neededBy` reads their fields. */
  kept = 0;
  /** The served versions whose way to the storage version leads through this one. */
  readonly neededBy: readonly string[];
  /** A hash of each annotation that was listed, with the uid of its object. */
  readonly #listed = new Set<string>();
  readonly #storage: string;
  readonly #conversion: Conversion;

  constructor(crd: Definition, conversion: Conversion, version: string) {
    this.version = version;
    this.#storage = storageVersion(crd);
    this.#conversion = conversion;
    this.neededBy = servedVersions(crd).filter(
      (other) => other !== version && conversion.route(this.#storage, other)?.includes(version),
    );
  }

  /** The annotations that hold fields of the version and make no difference to any version that stays served. */
  async removable(object: KubeObject): Promise<string[]> {
    const names = ownEntries(object, this.version).map(({ annotation }) => annotation);
    const variants = names.map((name) => withoutAnnotations(object, [name]));
    const needed = new Set<string | undefined>();
    for (const other of names.length > 0 ? this.neededBy : []) {
      const [whole, ...views] = (await this.#conversion.convertAll([object, ...variants], other, AS_SERVED)).map(
        (view) => withoutPreserved(view),
      );
      for (const [index, view] of views.entries()) if (!equal(view, whole)) needed.add(names[index]);
    }
    return names.filter((name) => !needed.has(name));
  }

  /** Whether the findings showed this annotation, with the content that it has now. */
  wasListed(object: KubeObject, name: string): boolean {
    return this.#listed.has(markOf(object, name));
  }

  async add(views: Views): Promise<void> {
    const object = views.get(this.#storage);
    if (!object || object instanceof Error) return;
    const entries = ownEntries(object, this.version);
    const names = await this.removable(object);
    this.kept += entries.length - names.length;
    if (names.length === 0) return;
    this.objects++;
    for (const name of names) this.#listed.add(markOf(object, name));
    const paths = entries.filter(({ annotation }) => names.includes(annotation)).flatMap((entry) => entry.paths);
    const lost = await this.#lostOf(paths, object, withoutAnnotations(object, names));
    this.fields.add(displayName(object.metadata), lost);
    this.spellings.add(
      displayName(object.metadata),
      paths.filter((path) => !lost.includes(path)),
    );
  }

  /** Those of `paths` at which the object without its annotations differs by more than a spelling. */
  async #lostOf(paths: string[], object: KubeObject, stripped: KubeObject): Promise<string[]> {
    const [whole, rest] = await localConverter(this.#conversion)([object, stripped], this.version);
    if (!whole || !rest || whole instanceof Error || rest instanceof Error) return paths;
    const losses = visibleChanges(whole, rest).filter((change) => !isMereSpelling(change));
    return paths.filter((text) => {
      const place = parsePath(text);
      return losses.some(({ path }) => matchesPrefix(path, place) || matchesPrefix(place, asPattern(path)));
    });
  }

  findings(): Finding[] {
    const { version, kept, neededBy } = this;
    const lost = `These fields exist only in the annotations of ${version}, and would be lost from`;
    const spelt = `These values are stored, and only their spelling in ${version} would go from`;
    const staying = `${counted(kept, "annotation")} will stay, since ${neededBy.join(", ")} is still served.`;
    return [
      ...aboutObjects(
        this.fields,
        finding("remains", "warning", lost, `To keep a copy, export the objects in ${version} first.`),
      ),
      ...aboutObjects(this.spellings, finding("remains", "note", spelt, NO_REMEDY)),
      ...(kept > 0 ? [finding("remains", "note", staying, "Retire versions from the end of the chain.")] : []),
    ];
  }
}
