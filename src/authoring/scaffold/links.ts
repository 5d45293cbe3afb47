import type { Conversion } from "../../core/convert/types.ts";
import { type Crd, compactCrd } from "../../core/crd/crd.ts";
import { storageVersion } from "../../core/crd/manifest.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { conversion, link } from "../../index.ts";
import { rulesOf } from "../laws/route.ts";
import { type DraftLink, draftLink, type LinkStart } from "./draft-link.ts";
import type { ExistingConversion } from "./existing-function.ts";
import { readVersions } from "./field.ts";
import { proposeFills } from "./fills.ts";
import { orderVersions } from "./version-order.ts";

export interface Draft {
  readonly crd: Crd;
  readonly links: readonly DraftLink[];
}

/** The conversion that the existing and the proposed rules of each link make. */
export function define(crd: Crd, links: readonly DraftLink[]): Conversion {
  return conversion(
    crd,
    links.map(({ from, to, existing = [], proposals }) =>
      link(from, to, [...existing, ...proposals.map(({ rule }) => rule)]),
    ),
  );
}

/** The links without their suggestions. */
export function impliedOnly(links: readonly DraftLink[]): DraftLink[] {
  return links.map((one) => ({ ...one, proposals: one.proposals.filter(({ active }) => active) }));
}

/** A link for each version that has none yet: to the version before it, or for older ones to the version after. */
function missingLinks(versions: readonly string[], linked: readonly string[]): LinkStart[] {
  const first = Math.max(
    0,
    versions.findIndex((version) => linked.includes(version)),
  );
  return versions.flatMap((version, index) => {
    if (index < first) return { from: version, to: versions[index + 1] as string };
    return index === first || linked.includes(version) ? [] : { from: versions[index - 1] as string, to: version };
  });
}

/** A version's keys hold for every link, so the first link to name them is enough. */
function withoutRepeatedKeys(links: readonly DraftLink[]): DraftLink[] {
  const keyed = new Set(
    links
      .flatMap(({ existing = [] }) => existing)
      .flatMap((rule) => (rule.rule === "listKey" ? `${rule.version} ${rule.path}` : [])),
  );
  return links.map((one) => ({
    ...one,
    proposals: one.proposals.filter(({ rule, active }) => {
      if (rule.rule !== "listKey") return true;
      const list = `${rule.version} ${rule.path}`;
      const repeated = keyed.has(list);
      if (active) keyed.add(list);
      return !repeated;
    }),
  }));
}

/** Proposes rules for the links of an existing conversion, and links each other version of the CRD to its neighbour. */
export function draftLinks(manifest: JsonObject, existing?: ExistingConversion): Draft {
  const crd = compactCrd(manifest);
  const roots = readVersions(crd.manifest);
  const linked = existing?.links.flatMap(({ from, to }) => [from, to].map((end) => end.replace(/.*\//, ""))) ?? [];
  const missing = missingLinks(orderVersions([...roots.keys()]), linked);
  const kept = existing?.links ?? [];
  const start = conversion(crd, [...kept, ...missing.map(({ from, to }) => link(from, to, []))]);
  const drafts = start.links.flatMap((one, index) => {
    if (one.crdshift !== "link") return [];
    return draftLink(crd, roots, {
      from: one.from,
      to: one.to,
      existing: index < kept.length ? rulesOf(one) : undefined,
    });
  });
  const links = withoutRepeatedKeys(drafts);
  const storage = storageVersion(crd.manifest);
  if (storage === "" || start.external) return { crd, links };
  const implied = define(crd, impliedOnly(links));
  const withFills = (one: DraftLink): DraftLink => {
    const far = implied.route(one.from, storage)?.[1] === one.to ? one.from : one.to;
    const root = roots.get(far);
    return root ? { ...one, proposals: [...one.proposals, ...proposeFills(implied, root, far, storage)] } : one;
  };
  return { crd, links: links.map(withFills) };
}
