import type { Conversion } from "../core/convert/types.ts";
import { getOwn, isObject, type JsonObject } from "../core/json/value.ts";
import { MAX_ANNOTATION_BYTES } from "../core/preserve/stored/size-limit.ts";
import type { KubeClient } from "./api/client.ts";
import type { Definition } from "./api/crds.ts";
import {
  displayName,
  type KubeObject,
  listObjects,
  type ObjectName,
  readableVersions,
  versionOf,
} from "./api/objects.ts";
import { Tally } from "./tally.ts";

const NEAR_LIMIT = 0.75;

/** What one pass over a CRD's objects shows. */
export interface Survey {
  objects: number;
  readonly unconvertible: Tally;
  readonly nearLimit: Tally;
  /** For each version, the objects that have a field manager at it, with the managers' names as examples. */
  readonly managers: Map<string, Tally>;
  /** A few objects that convert. */
  readonly samples: ObjectName[];
}

/** Converts a batch in one go, which runs a hook once. Only if that fails is each object tried alone. */
export async function convertEach(
  conversion: Conversion,
  objects: readonly JsonObject[],
  version: string,
): Promise<(JsonObject | Error)[]> {
  try {
    return await conversion.convertAll(objects, version);
  } catch {
    const results: (JsonObject | Error)[] = [];
    for (const object of objects) results.push(await conversion.convertAsync(object, version).catch((error) => error));
    return results;
  }
}

function annotationBytes(object: JsonObject): number {
  const annotations = getOwn(object.metadata, "annotations");
  const entries = Object.entries(isObject(annotations) ? annotations : {});
  return entries.reduce((sum, [key, value]) => sum + Buffer.byteLength(`${key}${value}`), 0);
}

async function tryVersions(conversion: Conversion, objects: readonly KubeObject[], survey: Survey): Promise<void> {
  const states = objects.map((object) => ({ object, failure: "", bytes: 0, version: "" }));
  for (const version of conversion.versions) {
    const open = states.filter(({ object, failure }) => !failure && conversion.route(versionOf(object), version));
    const results = await convertEach(
      conversion,
      open.map(({ object }) => object),
      version,
    );
    for (const [index, state] of open.entries()) {
      const result = results[index] as JsonObject | Error;
      if (result instanceof Error) state.failure = result.message;
      else if (annotationBytes(result) > state.bytes) Object.assign(state, { bytes: annotationBytes(result), version });
    }
  }
  for (const { object, failure, bytes, version } of states) {
    const { name, namespace } = object.metadata;
    const shown = displayName(object.metadata);
    if (failure) survey.unconvertible.add(failure.includes(shown) ? failure : `${shown}: ${failure}`);
    else if (survey.samples.length < 5) survey.samples.push({ name, namespace });
    if (bytes > MAX_ANNOTATION_BYTES * NEAR_LIMIT) survey.nearLimit.add(`${shown}: ${bytes} bytes in ${version}`);
  }
}

/** Reads every object and converts it here, with the local function, to every version. */
export async function surveyObjects(client: KubeClient, crd: Definition, conversion: Conversion): Promise<Survey> {
  const survey: Survey = {
    objects: 0,
    unconvertible: new Tally(),
    nearLimit: new Tally(),
    managers: new Map(),
    samples: [],
  };
  const versions = readableVersions(crd).filter((version) => conversion.versions.includes(version));
  for await (const { objects } of listObjects(client, crd, versions)) {
    survey.objects += objects.length;
    await tryVersions(conversion, objects, survey);
    for (const { metadata } of objects) {
      const byVersion = new Map((metadata.managedFields ?? []).map((entry) => [versionOf(entry), entry.manager]));
      for (const [version, manager] of byVersion) {
        if (!survey.managers.has(version)) survey.managers.set(version, new Tally());
        survey.managers.get(version)?.add(manager ?? "unknown");
      }
    }
  }
  return survey;
}
