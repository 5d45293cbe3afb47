import { type Crd, toCrd, type Untyped } from "../crd/crd.ts";
import { packSchemas } from "../crd/schema-table.ts";
import { defining } from "../errors.ts";
import { hash } from "../json/hash.ts";
import { canonicalJson } from "../json/text.ts";
import { getOwn, type JsonObject } from "../json/value.ts";
import { lazy } from "../lazy.ts";
import { readInternalVersions } from "../rules/internal-versions.ts";
import type { ExternalCall, ExternalLink, Link } from "../rules/links.ts";
import { readLinks } from "../rules/links.ts";
import { type AmbiguousEdits, admit } from "./admit/admit.ts";
import { convertObject, versionOf } from "./convert-object.ts";
import { translateAlong } from "./cross-version.ts";
import { driveAll, driveSync } from "./drivers.ts";
import { buildModel } from "./model.ts";
import { respellAlong } from "./normal-spellings.ts";
import type { Admission, Conversion } from "./types.ts";

export type Links<Versions> = readonly (Link<Versions> | ExternalLink | readonly (Link<Versions> | ExternalLink)[])[];

/**
 * A digest of the schemas and the rules, in which the order of links and rules does not count. Functions are left
 * out, since their text differs between a bundle and its source.
 */
function digestOf({ crd, internal, links, rules }: Conversion): string {
  const ends = links.map((link) => `${link.from} ${link.to} ${link.crdshift === "link" ? "" : link.name}`);
  return hash(
    [crd.digest, packSchemas(new Map(Object.entries(internal))), ends.sort(), rules.map(canonicalJson).sort()],
    16,
  );
}

/**
 * The public `conversion`, except that its rules are checked when they are first used, and that internal versions must be
 * OpenAPI already: the core knows nothing of zod's schemas.
 */
export function conversion<Versions = Untyped>(
  source: Crd<Versions> | object,
  given: Links<NoInfer<Versions>> = [],
  internalVersions?: unknown,
  ambiguousEdits: AmbiguousEdits = "refuse",
): Conversion<Versions> {
  const crd = toCrd(source);
  const internal = defining(crd.kind, () => readInternalVersions(crd, internalVersions));
  const linkable = { group: crd.group, versions: { ...crd.versions, ...internal } };
  const links = defining(crd.kind, () => readLinks(linkable, given));
  const model = lazy(() => defining(crd.kind, () => buildModel(crd, links, internal)));
  const claim = crd.claim && conversion(crd.claim, links, internalVersions, ambiguousEdits);
  const isClaim = (object: object): boolean => claim !== undefined && getOwn(object, "kind") === claim.kind;
  const digest = lazy((): string => digestOf(result));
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
    get rules() {
      return model().rules;
    },
    get digest() {
      return digest();
    },
    convert: (object, version, options = {}) =>
      claim && isClaim(object)
        ? claim.convert(object, version, options)
        : driveSync(convertObject(model(), object, version, options)),
    convertAsync: async (object, version, options) => (await convertAll([object], version, options))[0],
    convertAll,
    admit: (write) =>
      claim && isClaim(write.object) ? claim.admit(write) : driveSync(admit(model(), write, ambiguousEdits)),
    async admitAsync(write, options = {}) {
      if (claim && isClaim(write.object)) return claim.admitAsync(write, options);
      const callOf = ({ to }: ExternalLink): ExternalCall => ({
        desiredAPIVersion: `${crd.group}/${to}`,
        request: options.request ?? {},
      });
      return (await driveAll([admit(model(), write, ambiguousEdits)], callOf))[0] as Admission;
    },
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
