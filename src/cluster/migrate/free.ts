import type { KubeObject } from "../../compare/kube-object.ts";
import { servedVersions } from "../../core/crd/manifest.ts";
import { keysOf } from "../../core/json/tree.ts";
import { PRESERVED_PREFIX } from "../../core/rules/metadata.ts";
import { objectPath } from "../api/objects.ts";
import { findStranded, type Stranded } from "../stranded.ts";
import { type Target, writeSafely } from "./safe-write.ts";

/** Whether an object has stranded values, and some, through a version not yet tried, that can be freed without a loss. */
export async function planFreeing(
  { conversion, crd }: Target,
  object: KubeObject,
  tried: ReadonlySet<string>,
): Promise<{ readonly hasStranded: boolean; readonly next?: Stranded }> {
  const stranded = (await findStranded(conversion, [object])).get(object) ?? [];
  const usable = ({ through, loses }: Stranded): boolean =>
    !loses && !tried.has(through) && servedVersions(crd).includes(through);
  return { hasStranded: stranded.length > 0, next: stranded.find(usable) };
}

/** Changes only our annotations, in the version that shows the values, so every field keeps its managers. */
export async function free(target: Target, object: KubeObject, { through, write }: Stranded): Promise<KubeObject> {
  const view = await target.client.get<KubeObject>(objectPath(target.crd, through, object.metadata));
  const [present, wanted] = [view, write].map(({ metadata }) => metadata.annotations);
  const names = keysOf(present, wanted).filter(
    (name) => name.startsWith(PRESERVED_PREFIX) && present?.[name] !== wanted?.[name],
  );
  const annotations = Object.fromEntries(names.map((name) => [name, wanted?.[name] ?? null]));
  return writeSafely(target, object, { annotations }, through);
}
