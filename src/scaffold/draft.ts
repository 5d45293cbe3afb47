import { exposeInternal, linkBetween } from "../core/convert/routes.ts";
import type { Conversion } from "../core/convert/types.ts";
import { type Crd, compactCrd } from "../core/crd/crd.ts";
import { type CrdManifest, storageVersion, versionNames } from "../core/crd/manifest.ts";
import type { JsonObject } from "../core/json/value.ts";
import type { ExternalLink, Link } from "../core/rules/links.ts";
import { linksFor } from "../core/rules/version-order.ts";
import { conversion, link } from "../index.ts";
import type { ExistingConversion } from "./existing-function.ts";
import type { Learned, LearnedLink } from "./learn/learn.ts";
import { byPath } from "./proposal.ts";
import { type DraftLink, draftLink } from "./schemas/draft-link.ts";
import { type Field, readVersions } from "./schemas/field.ts";
import { proposeFills } from "./schemas/fills.ts";

/** The links of one kind, with what is proposed for each. */
export interface Draft {
  readonly crd: Crd;
  readonly links: readonly DraftLink[];
  /** Whether an existing function has every link already, and nothing is proposed. */
  readonly complete: boolean;
  readonly learned?: Learned;
}

/** A link for each version that has none yet. */
export function missingLinks(manifest: CrdManifest, links: readonly (Link | ExternalLink)[]): Link[] {
  const linked = links.flatMap(({ from, to }) => [from, to].map((end) => end.replace(/.*\//, "")));
  return linksFor(versionNames(manifest), linked).map(([from, to]) => link(from, to));
}

/** The link with the proposals that are in force among its rules. */
export function inForce({ from, to, rules, proposals }: Link & Pick<DraftLink, "proposals">): Link {
  return link(from, to, [...rules, ...proposals.flatMap(({ active, rule }) => (active ? rule : []))]);
}

function lessonFor(learned: Learned | undefined, { from, to }: Link | ExternalLink): LearnedLink | undefined {
  return learned?.links.find((one) => one.from === from && one.to === to);
}

/**
 * What the schemas imply or suggest for each link of a conversion, beyond its rules. `scaffold` and `check` both give
 * this advice. The conversion's internal versions must be exposed. Where a webhook has answered, nothing is guessed.
 */
export function missingRules(start: Conversion, manifest: CrdManifest, learned?: Learned): DraftLink[] {
  const roots = readVersions(manifest);
  const drafts: DraftLink[] = [];
  let implied = start;
  for (const [index, one] of start.links.entries()) {
    if (one.crdshift !== "link") continue;
    const draft = draftLink(implied, roots, one, lessonFor(learned, one)?.refused);
    drafts.push(draft);
    // A list's keys hold for every link, so the next one must know of them.
    if (draft.proposals.some(({ active }) => active))
      implied = conversion(start.crd, implied.links.with(index, inForce(draft)));
  }
  const storage = storageVersion(manifest);
  if (storage === "" || start.external) return drafts;
  return drafts.map((one) => {
    const far = implied.route(one.from, storage)?.[1] === one.to ? one.from : one.to;
    return { ...one, proposals: [...one.proposals, ...proposeFills(implied, roots.get(far) as Field, far, storage)] };
  });
}

/** The links of an existing conversion, and one from each other version of the CRD to its neighbour. */
export function linkAll(
  source: JsonObject,
  { links = [], options = {} }: Partial<ExistingConversion> = {},
): Conversion {
  const crd = compactCrd(source);
  return conversion(crd, [...links, ...missingLinks(crd.manifest, links)], options);
}

/** Proposes rules for every link: those that a webhook taught, and those that the schemas add. */
export function draftLinks(source: JsonObject, existing: Partial<ExistingConversion> = {}, learned?: Learned): Draft {
  const linked = linkAll(source, existing);
  const { conversion: start, manifest } = exposeInternal(linked, compactCrd(source).manifest);
  const taught = start.links.map((one) => {
    const proposals = lessonFor(learned, one)?.proposals;
    return proposals ? inForce({ ...(one as Link), proposals }) : one;
  });
  const links = missingRules(learned ? conversion(start.crd, taught) : start, manifest, learned).map((draft) => {
    const lesson = lessonFor(learned, draft);
    if (!lesson) return draft;
    const { rules } = linkBetween(start, draft.from, draft.to) as Link;
    return { ...draft, rules, proposals: byPath([...lesson.proposals, ...draft.proposals]), notes: lesson.notes };
  });
  const isLinked = links.length > 0 && existing.links?.length === linked.links.length;
  const complete = isLinked && links.every(({ proposals, notes = [] }) => proposals.length + notes.length === 0);
  return { crd: start.crd, links, complete, learned };
}
