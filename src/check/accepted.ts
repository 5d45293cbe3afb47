import { isObject, type Json } from "../core/json/value.ts";
import { readDocuments, readText } from "../files/read.ts";
import { stringifyYaml } from "../files/write.ts";
import { byCause } from "./causes.ts";
import type { AcceptedLine, Finding, KindReport, Report } from "./report.ts";
import { inTableOrder, linkHeading, rowLabel, rowText } from "./rows.ts";

// accepted.yaml is a map of kinds, to a map of links, to a map of headings, to a list of lines.

export const ACCEPTED_FILE = "accepted.yaml";

const HEADER =
  '# Reviewed rows and warnings. "crdshift check" fails on any difference, and --accept renews this file.\n';
/** How the header of crdshift 0.1.0 starts. */
const FIRST_HEADER = "# What was reviewed of this function.";
const WARNING = "warning ";
/** Whether these show depends on the generated objects or on a release's guesses, so their absence is no difference. */
const BY_CHANCE = ["hook-refuses", "custom-wrong-type", "invalid-output", "missing-move", "unfilled-default"].map(
  (code) => WARNING + code,
);
/** 0.1.0 lacked these, or found fewer. They are shown, but an upgrade must not make a reviewed function fail by them. */
const FOUND_SINCE = ["invalid-output", "stale-fill", "missing-move"].map((code) => WARNING + code);

function keyOf({ kind, link, heading, text }: AcceptedLine): string {
  return JSON.stringify([kind, link, heading, text]);
}

function kindName({ kind, group }: Pick<Finding, "kind" | "group">): string {
  return `${kind}.${group}`;
}

function tableLines(report: KindReport): AcceptedLine[] {
  return report.links.flatMap((table) =>
    inTableOrder(table.rows).map((row) => ({
      kind: kindName(report),
      link: linkHeading(table),
      heading: rowLabel(row),
      text: `${row.version} ${rowText(row).replace("  (", " (")}`,
    })),
  );
}

/** A warning's line has none of its wording or sample values, so that another release of crdshift writes the same. */
function warningLine({ kinds }: Report, warning: Finding): AcceptedLine {
  const { code, from = "", to = "", path, detail } = warning;
  const tables = kinds.find((one) => kindName(one) === kindName(warning))?.links ?? [];
  const table = tables.find((one) => [one.from, one.to].every((end) => end === from || end === to));
  const [first, second] = from < to ? [from, to] : [to, from];
  return {
    kind: kindName(warning),
    link: linkHeading(table ?? { from: first, to: second, oneWay: false }),
    heading: WARNING + code,
    text: [from, path, detail && `(${detail})`].filter(Boolean).join(" "),
  };
}

/** All that accepting this report records. */
export function acceptedLines(report: Report): AcceptedLine[] {
  return [...report.kinds.flatMap(tableLines), ...report.warnings.map((warning) => warningLine(report, warning))];
}

/** The lines about kinds that the report does not cover. */
export function linesOfOtherKinds(lines: readonly AcceptedLine[], { kinds }: Report): AcceptedLine[] {
  const checked = new Set(kinds.map(kindName));
  return lines.filter(({ kind }) => !checked.has(kind));
}

/** Sorted, so that the order of kinds, links and rules in the source does not matter. */
export function formatAccepted(lines: readonly AcceptedLine[]): string {
  const order = (line: AcceptedLine): string =>
    [line.kind, line.link, Number(line.heading.startsWith(WARNING)), line.heading, line.text].join("\0");
  const tree: Record<string, Record<string, Record<string, string[]>>> = {};
  const distinct = new Map(lines.map((line) => [order(line), line]));
  for (const key of [...distinct.keys()].sort()) {
    const { kind, link, heading, text } = distinct.get(key) as AcceptedLine;
    tree[kind] ??= {};
    tree[kind][link] ??= {};
    tree[kind][link][heading] ??= [];
    tree[kind][link][heading].push(text);
  }
  return HEADER + stringifyYaml(tree);
}

export function readAccepted(file: string): AcceptedLine[] {
  const refuse = (where: string, wanted: string): never => {
    throw new Error(`${file}: ${where} must be ${wanted}. Write the file anew with "crdshift check --accept".`);
  };
  // Deleting the last line of a section by hand leaves null.
  const entries = (value: Json, where: string): [string, Json][] =>
    value === null ? [] : isObject(value) ? Object.entries(value) : refuse(where, "a map");
  const texts = (value: Json, where: string): string[] => {
    const list = value ?? [];
    return Array.isArray(list) && list.every((one) => typeof one === "string") ? list : refuse(where, "a list of text");
  };
  return readDocuments(file).flatMap(({ value }) =>
    entries(value, "its content").flatMap(([kind, links]) =>
      entries(links, JSON.stringify(kind)).flatMap(([link, headings]) =>
        entries(headings, JSON.stringify(link)).flatMap(([heading, list]) =>
          texts(list, JSON.stringify(heading)).map((text) => ({ kind, link, heading, text })),
        ),
      ),
    ),
  );
}

/** The report without the warnings that are accepted, and failing on whatever differs from the accepted lines. */
export function compareWithAccepted(report: Report, file: string, accepted: readonly AcceptedLine[]): Report {
  const lines = acceptedLines(report);
  const [before, now] = [new Set(accepted.map(keyOf)), new Set(lines.map(keyOf))];
  const excused = !report.strict && readText(file).includes(FIRST_HEADER) ? FOUND_SINCE : [];
  const added = lines.filter((line) => !before.has(keyOf(line)) && !excused.includes(line.heading));
  const removed = accepted.filter((line) => !now.has(keyOf(line)) && !BY_CHANCE.includes(line.heading));
  const warnings = report.warnings.filter((warning) => !before.has(keyOf(warningLine(report, warning))));
  // Counted as they were printed, one for each cause.
  const acceptedWarnings = byCause(report.warnings.filter((warning) => !warnings.includes(warning))).length;
  return {
    ...report,
    ok: report.errors.length + added.length + removed.length === 0,
    warnings,
    accepted: { file, warnings: acceptedWarnings, added, removed },
  };
}
