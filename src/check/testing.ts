export { type ObjectOptions, objects } from "../objects/arbitrary.ts";
export type { Edit } from "../objects/edits.ts";
export { assertCheck, assertLaws, type CheckOptions, check, checkLaws } from "./check.ts";
export type { LawOptions, LawReport } from "./laws/try-laws.ts";
export type { Law, Violation } from "./laws/violation.ts";
export { formatReport } from "./print.ts";
export type { AcceptedLine, Finding, FindingCode, KindReport, LinkTable, Report, Row } from "./report.ts";
export type { Target, TargetOptions } from "./subjects.ts";
