import { FINDINGS, type Finding, type Report } from "./report.ts";

const CODES = Object.keys(FINDINGS);
const SHOWN_PLACES = 3;

/** One finding for several of one cause. It shows the first few, and those that have an example before the others. */
function merged(group: readonly Finding[]): Finding {
  const [first] = group as [Finding];
  if (group.length === 1) return first;
  const places = group.toSorted((a, b) => Number(a.example === undefined) - Number(b.example === undefined));
  const oneKind = group.every(({ kind, group }) => kind === first.kind && group === first.group);
  const lines = places.slice(0, SHOWN_PLACES).map(({ kind, message }) => (oneKind ? message : `${kind}: ${message}`));
  const more = group.length > SHOWN_PLACES ? [`and ${group.length - SHOWN_PLACES} more, which --json lists`] : [];
  const { code, severity, remedy, cause, from, to } = first;
  return {
    ...{ code, severity, from, to, cause, count: group.length },
    ...(oneKind && { kind: first.kind, group: first.group }),
    message: [`${group.length} fields: ${cause}`, ...lines, ...more].join("\n"),
    ...{ remedy, places: group },
  };
}

export function byCause(findings: readonly Finding[]): Finding[] {
  const groups = new Map<string | Finding, Finding[]>();
  const harm = (a: Finding, b: Finding): number =>
    CODES.indexOf(a.code) - CODES.indexOf(b.code) || (a.rank ?? 0) - (b.rank ?? 0);
  for (const one of findings.toSorted(harm)) {
    const key = one.cause === undefined ? one : `${one.code} ${one.cause}`;
    if (!groups.get(key)?.push(one)) groups.set(key, [one]);
  }
  return [...groups.values()].map(merged);
}

/** The report with one finding for each cause, in order of harm. What is accepted is still judged field by field, before this. */
export function withOneFindingPerCause(report: Report): Report {
  return {
    ...report,
    errors: byCause(report.errors),
    warnings: byCause(report.warnings),
    notes: byCause(report.notes),
  };
}
