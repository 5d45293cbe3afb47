import { convertToAll, localConverter, visibleChanges } from "../../compare/converter.ts";
import type { KubeObject } from "../../compare/kube-object.ts";
import { displayName, type Views } from "../../compare/kube-object.ts";
import { Groups } from "../../compare/tally.ts";
import { servedVersions, storageVersion } from "../../core/crd/manifest.ts";
import { asPattern, matchesPrefix, parsePath } from "../../core/json/path.ts";
import { equal } from "../../core/json/value.ts";
import { readPreserved, withoutPreserved } from "../../index.ts";
import { type Definition, findCrd, replaceCrd, withSpec } from "../api/crds.ts";
import { listObjects, withoutAnnotations } from "../api/objects.ts";
import { Validity } from "../validity.ts";
import type { Target } from "./safe-write.ts";
import { isMereSpelling } from "./spelling.ts";

/** What exists only in one version's annotations. */
export interface Remains {
  readonly version: string;
  objects: number;
  /** The fields whose values would be lost. */
  readonly fields: Groups;
  /** The fields whose values the storage version has, and spells otherwise. */
  readonly spellings: Groups;
  /** The objects that a version which stays served would refuse. */
  readonly invalid: Groups;
  /** Annotations that stay, because a version that is still served reads their fields through this one. */
  kept: number;
}

/** The served versions whose way to the storage version leads through this one. */
export function dependents({ crd, conversion }: Target, version: string): string[] {
  return servedVersions(crd).filter(
    (other) => other !== version && conversion.route(storageVersion(crd), other)?.includes(version),
  );
}

function ownEntries(object: KubeObject, version: string): ReturnType<typeof readPreserved> {
  return readPreserved(object).filter(({ link }) => link?.[0] === version);
}

/** The annotations that hold fields of `version` and make no difference to any version that is still served. */
export async function removable(target: Target, object: KubeObject, version: string): Promise<string[]> {
  const names = ownEntries(object, version).map(({ annotation }) => annotation);
  const others = dependents(target, version);
  if (others.length === 0 || names.length === 0) return names;
  const variants = names.map((name) => withoutAnnotations(object, [name]));
  const needed = new Set<string | undefined>();
  for (const other of others) {
    const [whole, ...views] = (await target.conversion.convertAll([object, ...variants], other)).map((view) =>
      withoutPreserved(view),
    );
    for (const [index, view] of views.entries()) if (!equal(view, whole)) needed.add(names[index]);
  }
  return names.filter((name) => !needed.has(name));
}

/** Tells of each place whether removing these annotations changes no more than a spelling there. */
async function spellingTest(
  { conversion }: Target,
  object: KubeObject,
  names: readonly string[],
  version: string,
): Promise<(path: string) => boolean> {
  const [whole, rest] = await localConverter(conversion)([object, withoutAnnotations(object, names)], version);
  if (!whole || !rest || whole instanceof Error || rest instanceof Error) return () => false;
  const losses = visibleChanges(whole, rest).filter((change) => !isMereSpelling(change));
  return (text) => {
    const place = parsePath(text);
    return !losses.some(({ path }) => matchesPrefix(path, place) || matchesPrefix(place, asPattern(path)));
  };
}

/** Reads every object, and names fields and objects but no value. */
export async function findRemains(target: Target, version: string): Promise<Remains> {
  const { client, crd, conversion } = target;
  const remains: Remains = {
    version,
    objects: 0,
    fields: new Groups(),
    spellings: new Groups(),
    invalid: new Groups(),
    kept: 0,
  };
  const staying = servedVersions(crd).filter((other) => other !== version);
  const validity = new Validity(crd, staying);
  for await (const { objects } of listObjects(client, crd, [storageVersion(crd)])) {
    const views = await convertToAll(conversion, localConverter(conversion), objects, staying);
    for (const [index, object] of objects.entries()) {
      const name = displayName(object.metadata);
      remains.invalid.add(name, validity.faults(views[index] as Views));
      const entries = ownEntries(object, version);
      const names = await removable(target, object, version);
      remains.kept += entries.length - names.length;
      if (names.length === 0) continue;
      remains.objects++;
      const paths = entries.filter(({ annotation }) => names.includes(annotation)).flatMap((entry) => entry.paths);
      const isSpelling = await spellingTest(target, object, names, version);
      remains.spellings.add(name, paths.filter(isSpelling));
      remains.fields.add(
        name,
        paths.filter((path) => !isSpelling(path)),
      );
    }
  }
  return remains;
}

/** Takes one kind, or the two of an XRD, and gives their CRDs as they are afterwards. */
export async function stopServing(targets: readonly Target[], version: string): Promise<Definition[]> {
  const [{ client, crd }, ...others] = targets as [Target, ...Target[]];
  if (!servedVersions(crd).includes(version)) return targets.map((target) => target.crd);
  const written = await replaceCrd(client, crd, (live) =>
    withSpec(live, {
      versions: live.spec.versions.map((each) => (each.name === version ? { ...each, served: false } : each)),
    }),
  );
  const following = await Promise.all(others.map((other) => findCrd(client, other.crd.metadata.name)));
  return [written, ...(following as Definition[])];
}
