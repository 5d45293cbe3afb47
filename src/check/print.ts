import { basename } from "node:path";
import type { AcceptedLine, Finding, LinkTable, Report } from "./report.ts";
import { inTableOrder, linkHeading, rowLabel, rowText } from "./rows.ts";

/** With more kinds than this, their tables and notes would bury what needs attention. */
const DETAILED_KINDS = 5;

function count(number: number, noun: string): string {
  return `${String(number).replace(/\B(?=(\d{3})+$)/g, ",")} ${noun}${number === 1 ? "" : "s"}`;
}

function verdict({ ok, strict, errors, warnings, accepted }: Report): string {
  const head = `${ok ? "Passed" : "Failed"}: ${count(errors.length, "error")}, ${count(warnings.length, "warning")}`;
  if (accepted === undefined)
    return `${head}${!ok && errors.length === 0 && strict ? ", which fail a strict check" : ""}.`;
  const differences = count(accepted.added.length + accepted.removed.length, "difference");
  const which = accepted.warnings > 0 ? `, which accepts ${count(accepted.warnings, "warning")}` : "";
  return `${head}, ${differences} from ${basename(accepted.file)}${which}.`;
}

function lawsLine({ kinds, seed }: Report): string[] {
  if (kinds.length === 0) return [];
  const sum = (member: "objects" | "edited"): number => kinds.reduce((total, { laws }) => total + laws[member], 0);
  const which = kinds.some(({ links }) => links.some(({ oneWay }) => oneWay)) ? "the laws that apply" : "the laws";
  const hold = kinds.every(({ laws }) => laws.violations.length === 0);
  const tried = `${count(sum("objects"), "generated object")}, ${sum("edited").toLocaleString("en-US")} of them edited in between`;
  const subject = kinds.length === 1 ? kinds[0]?.kind : count(kinds.length, "kind");
  if (kinds.every(({ links }) => links.length === 0))
    return [`${subject}: with one version, there is nothing to convert`];
  return [`${subject}: ${hold ? `${which} hold on` : "the laws do not hold; tried"} ${tried} (seed ${seed})`];
}

function tableLines(kind: string, table: LinkTable): string[] {
  const { from, to, hooks, rows } = table;
  const width = Math.max(from.length, to.length);
  const lines = inTableOrder(rows).map(
    (row) => `  ${rowLabel(row).padEnd(9)}  ${row.version.padEnd(width)}  ${rowText(row)}`,
  );
  const heading = `${kind}: ${linkHeading(table)}${hooks.length > 0 ? ` (${hooks.join(", ")})` : ""}`;
  return [heading, ...(lines.length > 0 ? lines : ["  every field keeps its path"])];
}

/** Findings of one code and kind share a heading and a remedy. */
function findingSections(findings: readonly Finding[]): string[][] {
  const headingOf = ({ severity, kind, code }: Finding): string => [severity, kind, code].filter(Boolean).join(": ");
  return [...new Set(findings.map(headingOf))].map((heading) => {
    const group = findings.filter((one) => headingOf(one) === heading);
    const messages = group.map(({ message }) => `  ${message.replaceAll("\n", "\n    ")}`);
    return [heading, ...messages, `  remedy: ${group[0]?.remedy}`];
  });
}

function differenceSections({ accepted }: Report): string[][] {
  if (accepted === undefined) return [];
  const sections = new Map<string, string[]>();
  const add = (sign: string, { kind, link, heading, text }: AcceptedLine): void => {
    const title = `not as accepted: ${kind}: ${link}`;
    sections.set(title, [...(sections.get(title) ?? [title]), `  ${sign} ${heading}: ${text}`]);
  };
  for (const line of accepted.removed) add("-", line);
  for (const line of accepted.added) add("+", line);
  const remedy = `If these differences are intended, run "crdshift check" with --accept, and commit ${accepted.file}.`;
  return sections.size > 0 ? [...sections.values(), [remedy]] : [];
}

/**
 * The report as `crdshift check` prints it: a summary, the tables, and the findings in order of harm. The verdict is
 * repeated at the end, where a log is read.
 *
 * @example
 * console.log(formatReport(await check("functions/users")));
 */
export function formatReport(report: Report): string {
  const { kinds, examples, errors, warnings, notes, accepted } = report;
  const many = kinds.length > DETAILED_KINDS;
  const detailed = accepted === undefined && !many;
  const summary = [
    verdict(report),
    ...lawsLine(report),
    ...(examples > 0 ? [`Examples: ${count(examples, "conversion")} compared`] : []),
    ...(many && accepted === undefined ? ["--kind KIND shows a kind's tables and notes, and --json all of them."] : []),
  ];
  const tables = detailed ? kinds.flatMap(({ kind, links }) => links.map((link) => tableLines(kind, link))) : [];
  const attention = [...findingSections(errors), ...differenceSections(report), ...findingSections(warnings)];
  const sections = [
    summary,
    ...tables,
    ...attention,
    ...findingSections(notes.filter(({ kind, count }) => detailed || (kind ?? count) === undefined)),
    ...(attention.length > 0 ? [[verdict(report)]] : []),
  ];
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
