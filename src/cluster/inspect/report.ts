import type { Finding, Severity } from "./finding.ts";
import type { CelCounts } from "./validity.ts";

/** What was found about one kind. */
export interface KindReport {
  /** The name of its CRD. */
  readonly name: string;
  /** How many objects were examined, or null if they could not be read. */
  readonly objects: number | null;
  readonly findings: readonly Finding[];
  /** Present where objects were validated. */
  readonly cel?: CelCounts;
}

type Findings = Pick<KindReport, "name" | "findings">;

export const SEVERITIES: readonly Severity[] = ["error", "warning", "note"];

export function total<Report>(
  reports: readonly Report[],
  count: (report: Report) => number | null | undefined,
): number {
  return reports.reduce((sum, report) => sum + (count(report) ?? 0), 0);
}

export function totalCel(reports: readonly KindReport[]): CelCounts {
  return {
    evaluated: total(reports, ({ cel }) => cel?.evaluated),
    notEvaluated: total(reports, ({ cel }) => cel?.notEvaluated),
  };
}

export function describeFinding({ severity, message, remedy }: Finding): string {
  return `  ${severity}: ${message}\n    remedy: ${remedy}`;
}

/** Each distinct finding once, the gravest first, in a paragraph under the names of the CRDs that have it. */
export function describeFindings(reports: readonly Findings[]): string[] {
  const affected = new Map<string, string[]>();
  for (const severity of SEVERITIES) {
    for (const { name, findings } of reports) {
      for (const text of findings.filter((each) => each.severity === severity).map(describeFinding))
        affected.set(text, [...(affected.get(text) ?? []), name]);
    }
  }
  const paragraphs = new Map<string, string>();
  for (const [text, names] of affected) {
    const heading = names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
    paragraphs.set(heading, `${paragraphs.get(heading) ?? heading}\n${text}`);
  }
  return [...paragraphs.values()];
}

/** Ends a command that writes, if there are findings that stop it. They are printed as errors. */
export function refuse(reports: readonly Findings[], stops: (finding: Finding) => boolean = () => true): void {
  const reasons = reports.map(({ name, findings }) => ({
    name,
    findings: findings.filter(stops).map((each) => ({ ...each, severity: "error" as const })),
  }));
  const paragraphs = describeFindings(reasons);
  if (paragraphs.length > 0) throw new Error(paragraphs.join("\n"));
}
