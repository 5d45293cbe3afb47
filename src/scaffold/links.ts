import { exposeInternal, namedByCode, rulesOf } from "../core/convert/routes.ts";
import type { Conversion } from "../core/convert/types.ts";
import { type Crd, compactCrd } from "../core/crd/crd.ts";
import { storageVersion, versionNames } from "../core/crd/manifest.ts";
import { formatPath, parsePath } from "../core/json/path.ts";
import type { JsonObject } from "../core/json/value.ts";
import { effectsIn } from "../core/rules/effects.ts";
import { asRule } from "../core/rules/rule.ts";
import { conversion, link } from "../index.ts";
import { type DraftLink, draftLink } from "./draft-link.ts";
import type { ExistingConversion } from "./existing-function.ts";
import type { LinkStart } from "./existing-rules.ts";
import { type Field, readVersions } from "./field.ts";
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
      link(from, to, [...existing.map(asRule), ...proposals.map(({ rule }) => rule)]),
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
      .flatMap(({ existing = [] }) => effectsIn(existing, "hint"))
      .flatMap(({ version, path, keys }) => (keys ? `${version} ${formatPath(path)}` : [])),
  );
  return links.map((one) => ({
    ...one,
    proposals: one.proposals.filter(({ rule, paths, field, active }) => {
      if (rule.rule !== "listKey") return true;
      const list = `${paths.left ? one.from : one.to} ${field.text}`;
      const repeated = keyed.has(list);
      if (active) keyed.add(list);
      return !repeated;
    }),
  }));
}

/** What an existing custom function names is no longer open. */
function withoutCoded(whole: Conversion, draft: DraftLink): DraftLink {
  const [inFrom, inTo] = [namedByCode(whole, draft.from, draft.to), namedByCode(whole, draft.to, draft.from)];
  return {
    ...draft,
    proposals: draft.proposals.filter(
      ({ paths: { left, right } }) => !(left && right && (inFrom(left) || inTo(right))),
    ),
    onlyInFrom: draft.onlyInFrom.filter((path) => !inFrom(parsePath(path))),
    onlyInTo: draft.onlyInTo.filter((path) => !inTo(parsePath(path))),
  };
}

/** Proposes rules for the links of an existing conversion, and links each other version of the CRD to its neighbour. */
export function draftLinks(source: JsonObject, existing?: ExistingConversion): Draft {
  const own = compactCrd(source);
  const kept = existing?.links ?? [];
  const linked = kept.flatMap(({ from, to }) => [from, to].map((end) => end.replace(/.*\//, "")));
  const missing = missingLinks(orderVersions(versionNames(own.manifest)), linked).map(({ from, to }) =>
    link(from, to, []),
  );
  const { conversion: start, manifest } = exposeInternal(
    conversion(own, [...kept, ...missing], existing?.options ?? {}),
    own.manifest,
  );
  const { crd } = start;
  const roots = readVersions(manifest);
  const drafts = start.links.flatMap((one, index) => {
    if (one.crdshift !== "link") return [];
    const rules = index < kept.length ? rulesOf(start, one.from, one.to) : undefined;
    return withoutCoded(start, draftLink(crd, roots, { from: one.from, to: one.to, existing: rules }));
  });
  const links = withoutRepeatedKeys(drafts);
  const storage = storageVersion(manifest);
  if (storage === "" || start.external) return { crd, links };
  const implied = define(crd, impliedOnly(links));
  const withFills = (one: DraftLink): DraftLink => {
    const far = implied.route(one.from, storage)?.[1] === one.to ? one.from : one.to;
    return { ...one, proposals: [...one.proposals, ...proposeFills(implied, roots.get(far) as Field, far, storage)] };
  };
  return { crd, links: links.map(withFills) };
}
