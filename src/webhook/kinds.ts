import type { Conversion } from "../core/convert/types.ts";
import { withClaims } from "../core/crd/crd.ts";
import { ConversionError, DefinitionError, type FailurePlace, hasTag } from "../core/errors.ts";
import { hash } from "../core/json/hash.ts";
import { getOwn, type Json, type JsonObject } from "../core/json/value.ts";
import { defineProbe, PROBE_GROUP } from "./probe.ts";

/** What a function exports: conversions of any CRDs, whatever the types of their versions. */
// biome-ignore lint/suspicious/noExplicitAny: no other type argument admits every typed conversion.
export type Conversions = readonly Conversion<any>[] | Conversion<any>;

export interface KindInfo {
  readonly group: string;
  readonly kind: string;
  /** The name of the CRD. */
  readonly name: string;
  readonly versions: readonly string[];
  readonly schemaDigest: string;
  /** Of the schemas and the declarative rules. */
  readonly digest: string;
}

/** The answer to `GET /info`. It leaves out the probe kind. */
export interface Info {
  readonly kinds: readonly KindInfo[];
  readonly digest: string;
  /** Identifies the bundle, custom code included. A webhook that was given no `release` has none. */
  readonly release?: string;
}

export interface KindIndex {
  /** The conversion of an object's group and kind, if the function has one. */
  find(object: JsonObject): Conversion | undefined;
  /** The same, but it throws unless that conversion knows both the object's version and the desired one. */
  require(object: JsonObject, desiredAPIVersion: string): Conversion;
  info(): Info;
}

/** A caller's text, cut to the length of the longest Kubernetes name. */
export function clip(text: Json | undefined): string | undefined {
  if (typeof text !== "string") return undefined;
  return text.length > 320 ? `${text.slice(0, 320)}...` : text;
}

/** Names an object. One that is being created with `generateName` has only the start of its name. */
export function placeOf({ kind, metadata }: JsonObject): FailurePlace {
  const name = clip(getOwn(metadata, "name")) || clip(getOwn(metadata, "generateName"))?.concat("*");
  return { kind: clip(kind), namespace: clip(getOwn(metadata, "namespace")), name };
}

/** The version in an `apiVersion`, if it is one of this conversion's. */
export function versionIn(conversion: Conversion, apiVersion: Json | undefined): string | undefined {
  const { group, versions } = conversion;
  if (typeof apiVersion !== "string" || apiVersion[group.length] !== "/" || !apiVersion.startsWith(group)) return;
  const version = apiVersion.slice(group.length + 1);
  return versions.includes(version) ? version : undefined;
}

function describe({ group, kind, crd, versions, digest }: Conversion): KindInfo {
  return { group, kind, name: crd.name, versions, schemaDigest: crd.digest, digest };
}

/** Indexes a function's conversions by group and kind, and refuses a list that cannot be served. */
export function indexKinds(conversions: Conversions): KindIndex {
  const list: readonly Conversion[] = withClaims(Array.isArray(conversions) ? conversions : [conversions]);
  const groups = new Map<string, Map<string, Conversion>>();
  for (const [index, conversion] of list.entries()) {
    if (!hasTag(conversion, "conversion")) {
      throw new DefinitionError(
        `Item ${index + 1} of the conversions is not one. Make it with conversion(crd, links).`,
      );
    }
    const { group, kind } = conversion;
    const kinds = groups.get(group) ?? new Map<string, Conversion>();
    if (kinds.has(kind)) {
      throw new DefinitionError(`${kind} of ${group} has two conversions. Put all its links into one.`);
    }
    groups.set(group, kinds.set(kind, conversion));
  }

  function find({ apiVersion, kind }: JsonObject): Conversion | undefined {
    if (typeof apiVersion !== "string" || typeof kind !== "string") return undefined;
    const group = apiVersion.slice(0, Math.max(apiVersion.indexOf("/"), 0));
    if (group === PROBE_GROUP && !groups.has(group)) groups.set(group, new Map([["Probe", defineProbe()]]));
    return groups.get(group)?.get(kind);
  }

  function require(object: JsonObject, desired: string): Conversion {
    const conversion = find(object);
    const apiVersion = clip(object.apiVersion);
    let reason: string;
    if (apiVersion === undefined || typeof object.kind !== "string") {
      reason = "the object lacks its apiVersion or its kind";
    } else if (!conversion) {
      reason = `this function has no conversion for that kind in ${apiVersion}. Add one, or correct the CRD's webhook URL`;
    } else {
      const unknown = versionIn(conversion, apiVersion) ? desired : apiVersion;
      if (versionIn(conversion, unknown)) return conversion;
      const known = `${conversion.versions.join(", ")} of ${conversion.group}`;
      reason = `this function converts ${known}, but not ${JSON.stringify(clip(unknown))}. Deploy it with the current CRD`;
    }
    throw new ConversionError(reason, placeOf(object));
  }

  function info(): Info {
    const kinds = list.map(describe);
    return { kinds, digest: hash(kinds.map(({ name, digest }) => `${name} ${digest}`).sort(), 16) };
  }

  return { find, require, info };
}
