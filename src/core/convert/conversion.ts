import { type Crd, toCrd, type Untyped } from "../crd/crd.ts";
import { defining } from "../errors.ts";
import { getOwn, type JsonObject } from "../json/value.ts";
import { lazy } from "../lazy.ts";
import { digestOf } from "../rules/digest.ts";
import { readInternalVersions } from "../rules/internal-versions.ts";
import { readLinks } from "../rules/links.ts";
import type { ExternalLink, Link } from "../rules/types.ts";
import { convertObject, versionOf } from "./convert-object.ts";
import { translateAlong } from "./cross-version.ts";
import { driveAll, driveSync } from "./drivers.ts";
import { buildModel } from "./model.ts";
import { respellAlong } from "./normal-spellings.ts";
import type { Conversion } from "./types.ts";

export type Links<Versions> = readonly (Link<Versions> | ExternalLink | readonly (Link<Versions> | ExternalLink)[])[];

let checkWhenDefined = true;

/**
 * Has each conversion that is defined from now on check its rules when it is first used, and throw from that call. The
 * checks are the same, but a process that serves a hundred kinds no longer makes them all before its first answer.
 */
export function checkOnFirstUse(): void {
  checkWhenDefined = false;
}

/** The public `conversion`, for internal versions that are OpenAPI already: the core knows nothing of zod's schemas. */
export function conversion<Versions = Untyped>(
  source: Crd<Versions> | object,
  given: Links<NoInfer<Versions>> = [],
  internalVersions?: unknown,
): Conversion<Versions> {
  const crd = toCrd(source);
  const internal = defining(crd.kind, () => readInternalVersions(crd, internalVersions));
  const linkable = { group: crd.group, versions: { ...crd.versions, ...internal } };
  const links = defining(crd.kind, () => readLinks(linkable, given));
  const model = lazy(() => defining(crd.kind, () => buildModel(crd, links, internal)));
  if (checkWhenDefined) model();
  const claim = crd.claim && conversion(crd.claim, links, internalVersions);
  const isClaim = (object: object): boolean => claim !== undefined && getOwn(object, "kind") === claim.kind;
  const digest = lazy(() => digestOf(crd, links, internal));
  const named = (version: string): string =>
    Object.hasOwn(internal, version) ? version : versionOf(model(), version, crd.kind);

  const convertAll: Conversion["convertAll"] = async (objects, version, options = {}) => {
    if (claim && objects.some(isClaim)) {
      const claims = await claim.convertAll(objects.filter(isClaim), version, options);
      const composites = await convertAll(
        objects.filter((object) => !isClaim(object)),
        version,
        options,
      );
      return objects.map((object) => (isClaim(object) ? claims : composites).shift());
    }
    const steps = objects.map((object) => convertObject(model(), object, version, options));
    const request = options.request ?? {};
    return driveAll(steps, (link) => {
      const onTheWay = model().route(link.from, named(version))?.[0]?.external === link;
      return { desiredAPIVersion: `${crd.group}/${onTheWay ? named(version) : link.to}`, request };
    });
  };
  const result: Conversion = {
    crdshift: "conversion",
    crd,
    group: crd.group,
    kind: crd.kind,
    versions: Object.keys(crd.versions),
    internal,
    links,
    external: links.some((link) => link.crdshift === "external-link"),
    claim,
    get digest() {
      return digest();
    },
    convert: (object, version, options = {}) =>
      claim && isClaim(object)
        ? claim.convert(object, version, options)
        : driveSync(convertObject(model(), object, version, options)),
    convertAsync: async (object, version, options) => (await convertAll([object], version, options))[0],
    convertAll,
    schema: (version) => model().schema(named(version)),
    route(from, to) {
      const route = model().route(named(from), named(to));
      return route && [named(from), ...route.map((direction) => direction.to)];
    },
    translate(from, to, path) {
      const route = model().route(named(from), named(to));
      return route ? translateAlong(route, path) : [];
    },
    discards: (from, to) => model().discards(named(from), named(to)).paths,
    respell: (object, version) =>
      respellAlong(
        model(),
        object as JsonObject,
        named(String(getOwn(object, "apiVersion"))),
        named(version),
      ) as typeof object,
    hints: (version) => model().hints(named(version)),
  };
  return result as Conversion<Versions>;
}
