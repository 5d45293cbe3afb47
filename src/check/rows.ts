import { linkBetween, rulesOf } from "../core/convert/routes.ts";
import { formatPath, isSelector, matchesPrefix } from "../core/json/path.ts";
import { effectsIn, placesOf } from "../core/rules/effects.ts";
import type { CheckedDirection } from "./directions.ts";
import type { LinkTable, Row } from "./report.ts";

const FIRST_ROWS = [
  "moved",
  "folded",
  "copied",
  "custom",
  "code",
  "filled",
  "derived",
  "hidden",
  "lost",
  "discarded",
  "consumed",
];

/** What changes an object comes first, and any other row follows in the order of the rules. */
export function inTableOrder(rows: readonly Row[]): Row[] {
  const rank = ({ what }: Row): number => (FIRST_ROWS.includes(what) ? FIRST_ROWS.indexOf(what) : FIRST_ROWS.length);
  return rows.toSorted((a, b) => rank(a) - rank(b));
}

export function rowLabel({ what }: Row): string {
  return what === "code" ? "by code" : what;
}

/** What follows a row's label and version. */
export function rowText({ path, target, codec, detail }: Row): string {
  const note = [codec, detail].filter(Boolean).join(" ");
  return `${path || "the whole object"}${target === undefined || target === path ? "" : ` -> ${target}`}${note && `  (${note})`}`;
}

export function linkHeading({ from, to, oneWay }: Pick<LinkTable, "from" | "to" | "oneWay">): string {
  return `${from} ${oneWay ? "->" : "<->"} ${to}`;
}

/** The rules of a link, and the fields that they leave out. */
export function linkTable(directions: readonly CheckedDirection[]): LinkTable {
  const { conversion, from, to } = directions[0] as CheckedDirection;
  const links = [linkBetween(conversion, from, to), linkBetween(conversion, to, from)];
  const oneWay = directions.length === 1;
  const rules = rulesOf(conversion, from, to);
  const rows = rules.map(({ description }) => description);
  const ends = effectsIn(rules, "pair").flatMap(placesOf);
  for (const { from: version, hidden, byCode } of directions) {
    for (const field of hidden) {
      const what = byCode.includes(field) ? "code" : oneWay ? "lost" : "hidden";
      const path = formatPath(field.path);
      // The row of a `hide` says it already.
      if (rows.some((row) => row.what === what && row.version === version && row.path === path)) continue;
      const selected = ends.some(
        (end) => end.version === version && end.path.some(isSelector) && matchesPrefix(end.path, field.path),
      );
      rows.push({ what, version, path, ...(selected && { detail: "apart from what is moved" }) });
    }
  }
  const hooks = new Set(links.flatMap((link) => (link?.crdshift === "external-link" ? link.name : [])));
  return { from, to, oneWay, hooks: [...hooks], rows };
}
