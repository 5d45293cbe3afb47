import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { type Draft, draftLinks } from "../../src/scaffold/draft.ts";
import { tryRules } from "../../src/scaffold/proposal.ts";
import { CORPUS_DIR, corpusEntries, corpusManifest, hasCorpus } from "../support/corpus.ts";

/** What the tables' last column calls each of our codecs. */
const CODECS = {
  singleton: /^one-item list/,
  mapToList: /^map to list/,
  durationToSeconds: /^duration/,
  enumMap: /^enum map/,
  split: /^string split/,
  yamlText: /^YAML/,
  apiGroup: /^keep the part/,
};

/** The rows of an entry's MAPPING.md that lead from a field to a field. */
function trueRules(entry: string) {
  const sections = readFileSync(join(CORPUS_DIR, entry, "MAPPING.md"), "utf8").split(/^## /m);
  return sections.flatMap((section) =>
    [...section.matchAll(/^\| `(.+?)` \| `(.+)` \| (.+) \|$/gm)].map(([, from, to, how]) => ({
      link: section.slice(0, section.indexOf("\n")),
      from,
      targets: to.split("`, `"),
      how,
    })),
  );
}

function agrees(row, { link, rule }) {
  if (link !== row.link || rule.from !== row.from || !row.targets.includes(rule.to)) return false;
  if (row.how.startsWith("fold") || rule.rule === "fold") return row.how.startsWith(rule.rule);
  return rule.codec ? CODECS[rule.codec.name]?.test(row.how) === true : /^(move|nest)/.test(row.how);
}

describe.skipIf(!hasCorpus)("on the corpus (skipped without CORPUS_DIR)", () => {
  const drafts = new Map<string, Draft>();
  const offered = (entry) =>
    drafts
      .get(entry)
      .links.flatMap(({ from, to, proposals }) =>
        proposals
          .filter(({ rule }) => rule.rule !== "listKey")
          .map((proposal) => ({ ...proposal, link: `${from} to ${to}` })),
      );
  const all = () => corpusEntries().map((entry) => ({ truth: trueRules(entry), offers: offered(entry) }));
  const wrong = () =>
    all().flatMap(({ truth, offers }) => offers.filter((offer) => !truth.some((row) => agrees(row, offer))));

  beforeAll(() => {
    for (const entry of corpusEntries()) drafts.set(entry, draftLinks(corpusManifest(entry)));
  });

  test("no active rule is wrong", () => {
    expect(
      wrong()
        .filter(({ active }) => active)
        .map(({ source }) => source),
    ).toEqual([]);
  });

  test("at least 70% of the true moves are offered, with the right codec, and most suggestions are right", () => {
    const rows = all().flatMap(({ truth, offers }) =>
      truth.map((row) => ({ ...row, found: offers.some((offer) => agrees(row, offer)) })),
    );
    // A field that keeps its path is easy to find, so the share is also taken without those.
    const moved = rows.filter(({ from, targets }) => from.replaceAll("[]", "") !== targets[0].replaceAll("[]", ""));
    const found = (some) => some.filter((row) => row.found).length;
    const offers = all().flatMap(({ offers }) => offers);
    const suggested = offers.filter(({ active }) => !active).length;
    console.log(
      `scaffold offers ${found(rows)} of ${rows.length} true rules, and ${found(moved)} of the ${moved.length} that change a path; ` +
        `${offers.length - suggested} are active, and ${wrong().length} of ${suggested} suggestions are wrong`,
    );
    expect(moved.length).toBeGreaterThan(30);
    expect(found(rows) / rows.length).toBeGreaterThanOrEqual(0.7);
    expect(found(moved) / moved.length).toBeGreaterThanOrEqual(0.7);
    expect(wrong().length / suggested).toBeLessThan(0.25);
  });

  test("each suggestion is a valid rule when it alone is uncommented", () => {
    for (const { crd, links } of drafts.values()) {
      for (const link of links) {
        for (const chosen of link.proposals.filter(({ active }) => !active)) {
          const uncommented = link.proposals.filter((one) => one.active || one === chosen);
          expect(tryRules(crd, link, uncommented), chosen.source).toBeDefined();
        }
      }
    }
  });
});
