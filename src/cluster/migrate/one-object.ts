import { setTimeout as sleep } from "node:timers/promises";
import { type KubeObject, type ManagedFields, versionOf } from "../../compare/kube-object.ts";
import { servedVersions, storageVersion } from "../../core/crd/manifest.ts";
import { keysOf } from "../../core/json/tree.ts";
import { getOwn } from "../../core/json/value.ts";
import { PRESERVED_PREFIX } from "../../core/rules/metadata.ts";
import { hasStatus } from "../api/errors.ts";
import { objectPath } from "../api/objects.ts";
import { findStranded, type Stranded } from "../inspect/stranded.ts";
import { moveManagers } from "./ownership.ts";
import { lacksDefaults, ManagersLostError, type MetadataPatch, type Target, writeSafely } from "./safe-write.ts";

/** What a pass does to each object. */
export interface Job {
  /** Store it anew, also when nothing else is to be done. */
  readonly rewrite: boolean;
  readonly dryRun?: boolean;
  /** Picks the versions whose field managers move to the storage version. */
  readonly isGone: (version: string) => boolean;
  readonly annotationsToRemove?: (object: KubeObject) => Promise<readonly string[]>;
}

export interface ObjectResult {
  readonly deleted?: boolean;
  readonly repaired?: boolean;
  readonly stripped?: boolean;
  readonly newGeneration?: boolean;
  /** Whether stranded values were put in their place, and whether any are left. */
  readonly freed?: boolean;
  readonly stranded?: boolean;
}

const CONFLICTS = 40;
const FAULTS = 3;

/** Whether an object has stranded values. `next` are some that a write through an untried version frees without a loss. */
async function planFreeing(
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
async function free(target: Target, object: KubeObject, { through, write }: Stranded): Promise<KubeObject> {
  const view = await target.client.get<KubeObject>(objectPath(target.crd, through, object.metadata));
  const [present, wanted] = [view, write].map(({ metadata }) => metadata.annotations);
  const names = keysOf(present, wanted).filter(
    (name) => name.startsWith(PRESERVED_PREFIX) && present?.[name] !== wanted?.[name],
  );
  const annotations = Object.fromEntries(names.map((name) => [name, wanted?.[name] ?? null]));
  return writeSafely(target, object, { annotations }, { through });
}

async function planPatch(
  target: Target,
  job: Job,
  object: KubeObject,
  known: readonly ManagedFields[],
): Promise<MetadataPatch> {
  const current = object.metadata.managedFields ?? [];
  // If an earlier write of ours made the server drop them, this one puts them back.
  const entries = current.length > 0 ? current : known;
  const repair = entries.length > current.length || entries.some((entry) => job.isGone(versionOf(entry)));
  const names = (await job.annotationsToRemove?.(object)) ?? [];
  return {
    ...(repair && { managedFields: await moveManagers(target, object, entries, job.isGone) }),
    ...(names.length > 0 && { annotations: Object.fromEntries(names.map((name) => [name, null])) }),
  };
}

/**
 * Brings one object into the storage version. That takes one write, or two if the storage version has defaults that
 * it lacks: the first stores it without them, so that the second finds them applied and changes no generation. Each
 * write leaves a whole object, from which another run can go on.
 */
export async function migrateObject(target: Target, job: Job, listed: KubeObject): Promise<ObjectResult> {
  const storage = storageVersion(target.crd);
  const { name, uid } = listed.metadata;
  let object = versionOf(listed) === storage ? listed : undefined;
  let known: readonly ManagedFields[] = [];
  let [stored, newGeneration] = [!job.rewrite, false];
  const freedThrough = new Set<string>();
  for (let conflicts = 0, faults = 0; ; object = undefined) {
    try {
      object ??= await target.client.get<KubeObject>(objectPath(target.crd, storage, listed.metadata));
      if (object.metadata.uid !== uid) known = [];
      if (object.metadata.managedFields?.length) known = object.metadata.managedFields;
      // This comes first, so that the managers of stranded values find them in the storage version.
      const { hasStranded = false, next } = job.rewrite ? await planFreeing(target, object, freedThrough) : {};
      if (next && !job.dryRun) {
        const result = await free(target, object, next);
        freedThrough.add(next.through);
        newGeneration ||= result.metadata.generation !== object.metadata.generation;
        continue;
      }
      const patch = await planPatch(target, job, object, known);
      const left = hasStranded && !next;
      const outcome = {
        repaired: !!patch.managedFields,
        stripped: !!patch.annotations,
        freed: !left && (!!next || freedThrough.size > 0),
        stranded: left,
      };
      const changes = outcome.repaired || outcome.stripped;
      if (stored && !changes) return { ...outcome, newGeneration };
      const firstOfTwo = changes && !stored && lacksDefaults(target, object);
      const result = await writeSafely(target, object, firstOfTwo ? {} : patch, job);
      stored = true;
      newGeneration ||= result.metadata.generation !== object.metadata.generation;
      if (!firstOfTwo || job.dryRun) return { ...outcome, newGeneration };
    } catch (error) {
      // A version that is not served also gives 404, but without the object's name.
      if (hasStatus(error, 404) && getOwn(error.body.details, "name") === name) return { deleted: true };
      if (hasStatus(error, 409)) {
        if (++conflicts === CONFLICTS)
          throw new Error(`another client changed it during each of ${CONFLICTS} attempts`);
        await sleep(Math.random() * 10 * conflicts);
      } else if ((error instanceof ManagersLostError || hasStatus(error, 500, 502, 503, 504)) && ++faults < FAULTS) {
        await sleep(250 * faults ** 2);
      } else throw error;
    }
  }
}
