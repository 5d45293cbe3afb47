import { AS_SERVED } from "../../compare/converter.ts";
import { type KubeObject, type ManagedFields, versionOf } from "../../compare/kube-object.ts";
import { withDefaults } from "../../core/crd/defaults.ts";
import { servedVersions, storageVersion } from "../../core/crd/manifest.ts";
import type { Schema } from "../../core/crd/schema.ts";
import { equal, type JsonObject } from "../../core/json/value.ts";
import type { KubeClient } from "../api/client.ts";
import { type Definition, storedVersions } from "../api/crds.ts";
import { hasStatus } from "../api/errors.ts";
import { objectPath } from "../api/objects.ts";
import type { Translation } from "./ownership.ts";

export interface Target extends Translation {
  readonly client: KubeClient;
  readonly crd: Definition;
  readonly allowNewGeneration: boolean;
}

/** The metadata that a write changes. With neither, it only stores the object anew. */
export interface MetadataPatch {
  readonly managedFields?: readonly ManagedFields[];
  readonly annotations?: Readonly<Record<string, string | null>>;
}

/** The API server drops every field manager when a conversion that it needs for one of them fails. */
export class ManagersLostError extends Error {}

interface Way {
  readonly version: string;
  readonly status: boolean;
}

/**
 * Whether a write in the storage version would add defaults. Reading applies the defaults of the version that an object
 * is stored in, so such an object is certainly stored in another.
 */
export function lacksDefaults({ schemas }: Target, object: KubeObject): boolean {
  return !equal(withDefaults(schemas.get(versionOf(object)) as Schema, object), object);
}

function waysToWrite({ crd, conversion }: Target, lacking: boolean, onlyStore: boolean): Way[] {
  const storage = storageVersion(crd);
  const old = storedVersions(crd).filter((version) => version !== storage);
  const usable = (version: string): boolean =>
    servedVersions(crd).includes(version) &&
    !!conversion.route(version, storage) &&
    !!conversion.route(storage, version);
  const versions = [...new Set([...(lacking ? old : []), storage, ...old, ...servedVersions(crd)])].filter(usable);
  const hasStatus = (version: string): boolean =>
    !!crd.spec.versions.find(({ name }) => name === version)?.subresources?.status;
  // A write to /status cannot change the spec, and no other metadata either.
  const ways = versions.map((version) => ({ version, status: onlyStore && hasStatus(version) }));
  return [...ways.filter(({ status }) => status), ...ways.filter(({ status }) => !status)];
}

/** A discarded field of the storage version would not survive a write through another. */
async function survives({ conversion }: Target, object: KubeObject, version: string): Promise<boolean> {
  if (version === versionOf(object)) return true;
  const there = await conversion.convertAsync(object, version, AS_SERVED);
  return equal(await conversion.convertAsync(there, versionOf(object), AS_SERVED), object);
}

/**
 * Patches the metadata of an object, as read in the storage version, in a way that changes nothing else. It fails with
 * a conflict if the object has changed since. The answer is in the version that it went through. With `through` it
 * takes that version only, and the caller answers for what that changes.
 */
export async function writeSafely(
  target: Target,
  object: KubeObject,
  patch: MetadataPatch,
  { through, dryRun = false }: { readonly through?: string; readonly dryRun?: boolean },
): Promise<KubeObject> {
  const { client, crd } = target;
  const { resourceVersion, generation } = object.metadata;
  const managers = patch.managedFields ?? object.metadata.managedFields ?? [];
  // The server reads a list of one empty entry as "none".
  const metadata = { ...patch, resourceVersion, ...(patch.managedFields?.length === 0 && { managedFields: [{}] }) };
  const lacking = lacksDefaults(target, object);

  async function send({ version, status }: Way, trial: boolean): Promise<KubeObject> {
    const path = objectPath(crd, version, object.metadata) + (status ? "/status" : "");
    const result = await client.write<KubeObject>("PATCH", path, { metadata } as JsonObject, { dryRun: trial });
    if (managers.some((entry) => versionOf(entry) !== version) && !result.metadata.managedFields?.length) {
      const effect = trial ? "a write would drop its field managers" : "the API server dropped its field managers";
      throw new ManagersLostError(`the webhook is failing, and ${effect}`);
    }
    return result;
  }

  let refusal: unknown;
  let raising: Way | undefined;
  for (const way of waysToWrite(target, lacking, Object.keys(patch).length === 0)) {
    if (through ? way.version !== through : !(await survives(target, object, way.version))) continue;
    try {
      const mayDefault = !way.status && (lacking || way.version !== versionOf(object));
      const mayDrop = managers.some((entry) => versionOf(entry) !== way.version);
      const rehearsal = mayDefault || mayDrop || dryRun ? await send(way, true) : object;
      if (rehearsal.metadata.generation === generation) return dryRun ? rehearsal : await send(way, false);
      raising ??= way;
    } catch (error) {
      // What one version's validation refuses, another's may allow.
      if (!hasStatus(error, 422)) throw error;
      refusal ??= error;
    }
  }
  if (raising && target.allowNewGeneration) return send(raising, dryRun);
  if (!raising) throw refusal;
  throw new Error(
    "every served version would add defaults to it and raise its generation. " +
      "Serve the version in which it is stored, or pass --allow-new-generation",
  );
}
