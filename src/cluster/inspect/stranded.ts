import { type Converter, convertToAll, localConverter, visibleChanges } from "../../compare/converter.ts";
import { groupPath } from "../../compare/group-path.ts";
import { displayName, type KubeObject, versionOf } from "../../compare/kube-object.ts";
import { Groups } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { putAt } from "../../core/json/tree.ts";
import { readPreserved, withoutPreserved } from "../../index.ts";
import { withoutAnnotations } from "../api/objects.ts";
import { aboutObjects, type Finding, finding, RUN_MIGRATE } from "./finding.ts";

// A release that lacks the rule for `spec.size` of v1 hides it in an annotation of the stored v2 object. With the rule
// back, v1 shows `size` again, but v2 never gains `replicas`: every round trip preserves that it was absent. To free the
// value, the object is converted as if a client of v1 had read it without `size`, and had then set it.

/** Values that an earlier release hid in annotations, and for which today's rules have a place. */
export interface Stranded {
  /** The version in which they show. */
  readonly through: string;
  /** Their places in the object's own version. */
  readonly paths: readonly string[];
  /** The object in `through` with the annotations that make a write of it free them. */
  readonly write: KubeObject;
  /** Whether that write would also lose a field, as it does where a rule discards one on the way. */
  readonly loses: boolean;
}

/** A supplied default would look like a field that was gained, and would mask one that was lost. */
function withoutDefaults(conversion: Conversion): Converter {
  return localConverter(conversion, { supplyDefaults: false });
}

/** `fields`, with our annotations taken from `source`. */
function withPreservedOf(source: KubeObject, fields: KubeObject): KubeObject {
  return readPreserved(source).reduce(
    (object, { annotation }) =>
      putAt(object, ["metadata", "annotations", annotation], source.metadata.annotations?.[annotation]) as KubeObject,
    withoutPreserved(fields),
  );
}

/** Converts the object that `input` picks from each row, and pairs the row with the result. A row that fails is left out. */
async function convertRows<Row>(
  conversion: Conversion,
  rows: readonly Row[],
  input: (row: Row) => KubeObject,
  version: string,
): Promise<[Row, KubeObject][]> {
  const results = rows.length > 0 ? await withoutDefaults(conversion)(rows.map(input), version) : [];
  return rows.flatMap((row, index) => (results[index] instanceof Error ? [] : [[row, results[index] as KubeObject]]));
}

async function losesAField(conversion: Conversion, before: KubeObject, after: KubeObject): Promise<boolean> {
  const [old = [], freed] = await convertToAll(conversion, withoutDefaults(conversion), [before, after]);
  return [...old].some(([version, view]) => {
    const now = freed?.get(version);
    if (view instanceof Error) return false;
    return !now || now instanceof Error || visibleChanges(view, now).some(({ after }) => after === undefined);
  });
}

async function* strandedFrom(
  conversion: Conversion,
  objects: readonly KubeObject[],
  route: readonly string[],
): AsyncGenerator<[KubeObject, Stranded]> {
  const [own, through] = [route[0] as string, route.at(-1) as string];
  // An internal version is never served, so the fields that it hides count as those of `through`.
  const holders = route.filter((version) => version === through || !conversion.versions.includes(version));
  const bare = (object: KubeObject): KubeObject =>
    withoutAnnotations(
      object,
      readPreserved(object).flatMap(({ annotation, link }) => (link && holders.includes(link[0]) ? annotation : [])),
    );
  const candidates = objects.filter((object) => bare(object) !== object);
  const views = await convertRows(conversion, candidates, (object) => object, through);
  const rows = (await convertRows(conversion, views, ([object]) => bare(object), through)).map(
    ([[object, view], bareView]) => ({ object, bareView, write: withPreservedOf(bareView, view) }),
  );
  for (const [{ object, bareView, write }, freed] of await convertRows(conversion, rows, (row) => row.write, own)) {
    const gained = visibleChanges(object, freed).filter(({ after }) => after !== undefined);
    if (gained.length === 0) continue;
    // If the gained fields do not bring the hidden value back, they are only derived from it, and a client removed them.
    const [[, carried] = []] = await convertRows(conversion, [freed], bare, through);
    if (!carried || visibleChanges(bareView, carried).length === 0) continue;
    const paths = gained.map(({ path }) => groupPath(conversion.schema(own), path));
    yield [object, { through, paths, write, loses: await losesAField(conversion, object, freed) }];
  }
}

/** Finds the stranded values of objects that are all of one version. */
export async function findStranded(
  conversion: Conversion,
  objects: readonly KubeObject[],
): Promise<Map<KubeObject, Stranded[]>> {
  const found = new Map<KubeObject, Stranded[]>();
  if (!objects[0]) return found;
  const own = versionOf(objects[0]);
  for (const version of conversion.versions) {
    const route = version !== own && conversion.route(version, own) && conversion.route(own, version);
    for await (const [object, stranded] of route ? strandedFrom(conversion, objects, route) : [])
      found.set(object, [...(found.get(object) ?? []), stranded]);
  }
  return found;
}

/** Collects the stranded values of a kind's objects, a page at a time. */
export class StrandedValues {
  readonly #found = new Groups();
  readonly #conversion: Conversion;

  constructor(conversion: Conversion) {
    this.#conversion = conversion;
  }

  async add(page: readonly KubeObject[]): Promise<void> {
    for (const [{ metadata }, stranded] of await findStranded(this.#conversion, page)) {
      this.#found.add(
        displayName(metadata),
        stranded.flatMap(({ paths }) => paths),
      );
    }
  }

  findings(): Finding[] {
    const message =
      "Values that belong in these fields are stranded in annotations, where an earlier release hid them, on";
    return aboutObjects(this.#found, finding("stranded", "warning", message, RUN_MIGRATE));
  }
}
