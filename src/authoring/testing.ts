export { assertCheck, assertLaws, type CheckOptions, check, checkLaws } from "./check/check.ts";
export { formatReport } from "./check/print.ts";
export type { AcceptedLine, Finding, FindingCode, KindReport, LinkTable, Report, Row } from "./check/report.ts";
export type { Target, TargetOptions } from "./check/subjects.ts";
export type { LawOptions, LawReport } from "./laws/try-laws.ts";
export type { Law, Violation } from "./laws/violation.ts";
export { type ObjectOptions, objects } from "./objects/arbitrary.ts";
export type { Edit } from "./objects/edits.ts";
