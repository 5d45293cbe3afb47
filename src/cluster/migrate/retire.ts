import { servedVersions, storageVersion } from "../../core/crd/manifest.ts";
import { equal, withField } from "../../core/json/value.ts";
import { readPreserved, withoutPreserved } from "../../index.ts";
import { type Definition, replaceCrd, withSpec } from "../api/crds.ts";
import { displayName, type KubeObject, listObjects } from "../api/objects.ts";
import { Tally } from "../tally.ts";
import type { Target } from "./safe-write.ts";

/** What exists only in one version's annotations. */
export interface Remains {
  readonly version: string;
  objects: number;
  /** The objects that have each field. */
  readonly fields: Map<string, Tally>;
  /** Annotations that stay, because a version that is still served reads their fields through this one. */
  kept: number;
}

/** Map keys are part of a path, so their number has no bound of its own. */
const MAX_FIELDS = 200;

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
  const { metadata } = object;
  const variants = names.map((name) =>
    withField(
      object,
      "metadata",
      withField(metadata, "annotations", withField(metadata.annotations ?? {}, name, undefined)),
    ),
  );
  const needed = new Set<string | undefined>();
  for (const other of others) {
    const [whole, ...views] = (await target.conversion.convertAll([object, ...variants], other)).map((view) =>
      withoutPreserved(view),
    );
    for (const [index, view] of views.entries()) if (!equal(view, whole)) needed.add(names[index]);
  }
  return names.filter((name) => !needed.has(name));
}

/** Reads every object, and names fields and objects but no value. */
export async function findRemains(target: Target, version: string): Promise<Remains> {
  const remains: Remains = { version, objects: 0, fields: new Map(), kept: 0 };
  for await (const { objects } of listObjects(target.client, target.crd, [storageVersion(target.crd)])) {
    for (const object of objects) {
      const entries = ownEntries(object, version);
      const names = await removable(target, object, version);
      remains.kept += entries.length - names.length;
      if (names.length > 0) remains.objects++;
      const paths = entries.filter(({ annotation }) => names.includes(annotation)).flatMap((entry) => entry.paths);
      for (const path of new Set(paths)) {
        const key = remains.fields.has(path) || remains.fields.size < MAX_FIELDS ? path : "(other fields)";
        if (!remains.fields.has(key)) remains.fields.set(key, new Tally());
        remains.fields.get(key)?.add(displayName(object.metadata));
      }
    }
  }
  return remains;
}

/** Gives the CRD as it is afterwards. */
export async function stopServing({ client, crd }: Target, version: string): Promise<Definition> {
  if (!servedVersions(crd).includes(version)) return crd;
  return replaceCrd(client, crd, (live) =>
    withSpec(live, {
      versions: live.spec.versions.map((each) => (each.name === version ? { ...each, served: false } : each)),
    }),
  );
}
