import type { Conversion, ConvertOptions } from "../core/convert/types.ts";
import { type Difference, differences } from "../core/json/diff.ts";
import type { JsonObject } from "../core/json/value.ts";
import { withoutPreserved } from "../index.ts";
import { checkLimits } from "../webhook/limits.ts";
import { concurrently } from "./concurrently.ts";
import { type DirectClient, EndpointError } from "./direct-client.ts";
import { type KubeObject, type Views, versionOf } from "./kube-object.ts";

/** Converts objects to a version. One that fails gets an error in its place, and does not fail the others. */
export type Converter = (objects: readonly JsonObject[], version: string) => Promise<(JsonObject | Error)[]>;

/** The options under which the webhook converts. A cluster's answers can be compared only with those made alike. */
export const AS_SERVED: ConvertOptions = { supplyDefaults: true };

/**
 * Converts here, under the webhook's limits. A batch goes in one go, which runs a hook once. Only if that fails is each
 * object tried alone.
 */
export function localConverter(conversion: Conversion, options?: ConvertOptions): Converter {
  const convertAll = async (objects: readonly JsonObject[], version: string): Promise<JsonObject[]> => {
    objects.forEach(checkLimits);
    return conversion.convertAll(objects, version, { ...AS_SERVED, ...options });
  };
  return async (objects, version) => {
    try {
      return await convertAll(objects, version);
    } catch {
      const results: (JsonObject | Error)[] = [];
      for (const object of objects) results.push(...(await convertAll([object], version).catch((error) => [error])));
      return results;
    }
  };
}

/** Sends any conversion webhook one object at a time, as the API server does. */
export function remoteConverter(direct: DirectClient, group: string): Converter {
  return (objects, version) =>
    concurrently(objects, async (object) => {
      try {
        const answer = await direct.convert([object], `${group}/${version}`);
        return typeof answer === "string" ? new Error(answer) : (answer[0] as JsonObject);
      } catch (error) {
        if (error instanceof EndpointError && error.aboutTheObject) return error;
        throw error;
      }
    });
}

/** Each object in its own version, and in each of `versions` to which the function's links lead from there. */
export async function convertToAll(
  conversion: Conversion,
  convert: Converter,
  objects: readonly KubeObject[],
  versions: readonly string[] = conversion.versions,
): Promise<Views[]> {
  const all = objects.map((object) => ({ object, views: new Map([[versionOf(object), object]]) as Views }));
  for (const version of versions) {
    const open = all.filter(({ object, views }) => !views.has(version) && conversion.route(versionOf(object), version));
    if (open.length === 0) continue;
    const results = await convert(
      open.map(({ object }) => object),
      version,
    );
    for (const [index, { views }] of open.entries()) views.set(version, results[index] as KubeObject | Error);
  }
  return all.map(({ views }) => views);
}

/** Where two forms of an object differ, apart from our annotations, whose bytes may differ between releases. */
export function visibleChanges(before: JsonObject, after: JsonObject): Difference[] {
  return differences(withoutPreserved(before), withoutPreserved(after), "byIndex");
}
