import { isDeepStrictEqual } from "node:util";
import { exposeInternal, routedPairs } from "../core/convert/routes.ts";
import type { Conversion } from "../core/convert/types.ts";
import { storageVersion } from "../core/crd/manifest.ts";
import { missingRules } from "../scaffold/draft.ts";
import { type CheckedDirection, directionsBetween } from "./directions.ts";
import {
  defaultNotes,
  enumFindings,
  inexpressibleFindings,
  mutualFindings,
  typeFindings,
} from "./findings/differences.ts";
import { markerFindings, unparsedTextFindings } from "./findings/discarded.ts";
import { hiddenFindings } from "./findings/hidden.ts";
import { withInvalidOutputs } from "./findings/invalid-outputs.ts";
import { unfilledDefaults, withOfferedMoves } from "./findings/offers.ts";
import { requiredFindings } from "./findings/required.ts";
import { routeFindings, skippedFieldFindings } from "./findings/routes.ts";
import { staleFillFindings } from "./findings/stale-fills.ts";
import { stalePathFindings } from "./findings/stale-paths.ts";
import { wrongTypeFinding } from "./findings/wrong-types.ts";
import { type LawOptions, tryLaws } from "./laws/try-laws.ts";
import { describeRefusal, describeViolation, type Violation } from "./laws/violation.ts";
import { type Finding, type FindingCode, finding, type KindReport, type LinkTable } from "./report.ts";
import { linkTable } from "./rows.ts";
import { type AuthorCall, SlowCodeError, watching } from "./running/watch.ts";
import { isStale, type OpenTarget, type Subject } from "./subjects.ts";

/** `report` is missing if a stale module or an author's slow function ended the check of this kind. */
export interface KindResult {
  readonly report?: KindReport;
  readonly findings: readonly Finding[];
}

type OnStep = (step: string) => void;

/** What may happen to values between two versions that clients use. */
async function valueFindings(directions: readonly CheckedDirection[], storage: string): Promise<Finding[]> {
  let findings = mutualFindings(directions[0] as CheckedDirection);
  for (const direction of directions) {
    const { conversion, from, to } = direction;
    findings.push(...(await requiredFindings(direction)), ...enumFindings(direction));
    if (storage !== "" && conversion.route(from, storage)?.includes(to)) {
      findings.push(...inexpressibleFindings(direction, storage));
    }
    if (directions.length > 1) findings.push(...hiddenFindings(direction), ...defaultNotes(direction));
    findings.push(...(await staleFillFindings(direction)));
  }
  for (const direction of directions) findings = await withInvalidOutputs(findings, direction);
  return findings;
}

/** Pairs of real versions with only internal ones between them. Their schemas are compared with each other directly. */
function joinedByInternal(conversion: Conversion): [from: string, to: string][] {
  const { versions, internal } = conversion;
  return routedPairs(conversion).filter(([from, to]) => {
    const between = conversion.route(from, to)?.slice(1, -1) ?? [];
    const once = versions.indexOf(from) < versions.indexOf(to);
    return once && between.length > 0 && between.every((version) => Object.hasOwn(internal, version));
  });
}

/** Accounts for every difference between the versions. */
async function compareSchemas(given: Subject): Promise<{ links: LinkTable[]; findings: Finding[] }> {
  const subject = exposeInternal(given.conversion, given.manifest);
  const { conversion, manifest } = subject;
  const { versions } = given.conversion;
  const [storage, advice] = [storageVersion(manifest), missingRules(conversion, manifest)];
  const links: LinkTable[] = [];
  const all: CheckedDirection[] = [];
  const findings = routeFindings(given.conversion);
  for (const { from, to } of conversion.links) {
    // The two directions of a hook are two links, and one table.
    if (links.some((table) => table.from === to && table.to === from)) continue;
    const directions = await directionsBetween(subject, from, to);
    links.push(linkTable(directions));
    all.push(...directions);
    const found = typeFindings(directions);
    if (versions.includes(from) && versions.includes(to)) found.push(...(await valueFindings(directions, storage)));
    findings.push(...withOfferedMoves(found, directions, advice));
  }
  for (const [from, to] of joinedByInternal(given.conversion)) {
    findings.push(...(await valueFindings(await directionsBetween(subject, from, to), storage)));
  }
  findings.push(...skippedFieldFindings(all), ...unparsedTextFindings(given.conversion));
  findings.push(
    ...stalePathFindings(given.conversion, given.manifest),
    ...unfilledDefaults(advice, storage, given.conversion),
  );
  return { links, findings };
}

async function compareAndTry(subject: Subject, options: LawOptions, onStep: OnStep): Promise<KindResult> {
  const { conversion, manifest } = subject;
  onStep("its schemas");
  const { links, findings } = await compareSchemas(subject);
  const laws = await tryLaws(conversion, manifest, options, (from, to) => onStep(`the laws from ${from} to ${to}`));
  const lawFinding = (code: FindingCode, message: string, violation: Violation): Finding =>
    finding(code, { from: violation.from, to: violation.to, message, violation });
  findings.push(...laws.violations.map((one) => lawFinding("broken-law", describeViolation(one), one)));
  findings.push(...laws.refusals.map((one) => lawFinding("hook-refuses", describeRefusal(one), one)));
  findings.push(...(await markerFindings(exposeInternal(conversion, manifest), laws.seed)));
  return { report: { kind: conversion.kind, group: conversion.group, links, laws }, findings };
}

/** All that a check does for one kind, apart from its examples. */
export async function checkKind(
  conversion: Conversion,
  { manifestOf }: Pick<OpenTarget, "manifestOf">,
  options: LawOptions,
  onStep: OnStep,
): Promise<KindResult> {
  const { kind, group } = conversion;
  const wrongTypes = new Map<string, Finding>();
  const noteType = (call: AuthorCall, result: unknown): void => {
    const found = wrongTypeFinding(conversion, call, result);
    const key = found && `${found.from} ${found.path}`;
    if (key && !wrongTypes.has(key)) wrongTypes.set(key, found);
  };
  let result: KindResult;
  try {
    const manifest = manifestOf(conversion);
    const work = (watched: Conversion): Promise<KindResult> =>
      compareAndTry({ conversion: watched, manifest }, options, onStep);
    result = await watching(conversion, work, noteType);
  } catch (error) {
    if (error instanceof SlowCodeError) {
      const { from, to } = error.call;
      result = { findings: [finding("slow-code", { from, to, message: error.message })] };
    } else if (isStale(error)) result = { findings: [finding("stale-module", { message: error.message })] };
    else throw error;
  }
  return { ...result, findings: [...wrongTypes.values(), ...result.findings].map((one) => ({ ...one, kind, group })) };
}

/** An XRD's composite and its claim share their rules, so the claim reports only what the composite does not. */
export function withoutRepeatsInClaims(conversions: readonly Conversion[], results: KindResult[]): KindResult[] {
  return results.map(({ report, findings }, index) => {
    const composite = results[conversions.findIndex(({ claim }) => claim === conversions[index])];
    const isNewTable = (own: LinkTable): boolean =>
      !composite?.report?.links.some((other) => isDeepStrictEqual(own, other));
    const isNew = (own: Finding): boolean =>
      !composite?.findings.some((other) => isDeepStrictEqual({ ...own, kind: other.kind }, other));
    return {
      report: report && { ...report, links: report.links.filter(isNewTable) },
      findings: findings.filter(isNew),
    };
  });
}
