import { isXrd } from "../../core/crd/xrd.ts";
import { equal, isObject, type Json, mapFields } from "../../core/json/value.ts";
import type { Definition } from "../api/crds.ts";

/** Values of the author's own, which are stored as they are. */
const VERBATIM = ["default", "example", "enum"];

/** The members in which an empty value says something. In all others the API server leaves it out. */
const KEPT_EMPTY =
  /^(min|max|multipleOf$|additionalProperties$|subresources$|status$|optionalOldSelf$|served$|storage$)/;

const EMPTY: readonly Json[] = [false, 0, "", [], {}];

function withoutEmpty(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutEmpty);
  if (!isObject(value)) return value;
  return mapFields(value, (member, key) => {
    if (member === null) return undefined;
    if (VERBATIM.includes(key)) return member;
    return !KEPT_EMPTY.test(key) && EMPTY.some((empty) => equal(empty, member)) ? undefined : withoutEmpty(member);
  });
}

/** A CRD or an XRD as the API server would store it. This stands in for a dry run where the caller may only read. */
export function asStored(definition: Definition): Definition {
  const { spec, apiVersion } = definition;
  const { kind } = spec.names;
  const withDefaults = isXrd(definition)
    ? {
        scope: String(apiVersion).endsWith("/v1") ? "LegacyCluster" : "Namespaced",
        ...(String(apiVersion).endsWith("/v1") && { defaultCompositeDeletePolicy: "Background" }),
        defaultCompositionUpdatePolicy: "Automatic",
        ...(spec as object),
      }
    : withoutEmpty({ ...spec, names: { singular: kind.toLowerCase(), listKind: `${kind}List`, ...spec.names } });
  return { ...definition, spec: withDefaults } as Definition;
}
