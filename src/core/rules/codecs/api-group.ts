import type { BuiltCodec } from "./definition.ts";
import { defineCodec } from "./definition.ts";

/**
 * An `apiVersion` against its group. A group alone names no version, so the way back gives nothing unless `version`
 * supplies one; an object that began on the left gets its own `apiVersion` back in either case.
 *
 * @example
 * move("spec.target.apiVersion", "spec.target.group", apiGroup()); // "apps/v1" and "apps"
 */
export function apiGroup(version?: string): BuiltCodec<string, string> {
  return defineCodec("apiGroup", version === undefined ? [] : [version], {
    types: ["string", "string"],
    up(apiVersion) {
      if (typeof apiVersion !== "string") return undefined;
      return /^v\d+(?:(?:alpha|beta)\d+)?$/.test(apiVersion) ? "" : apiVersion.split("/")[0];
    },
    down(group) {
      if (typeof group !== "string" || version === undefined) return undefined;
      return group === "" ? version : `${group}/${version}`;
    },
  });
}
