import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../files/write.ts";
import { shown } from "../function/locate.ts";
import {
  ACCEPTED_FILE,
  acceptedLines,
  compareWithAccepted,
  formatAccepted,
  linesOfOtherKinds,
  readAccepted,
} from "./accepted.ts";
import { withOneFindingPerCause } from "./causes.ts";
import { checkExamples } from "./examples.ts";
import { withoutRepeatsInClaims } from "./kind.ts";
import { DEFAULT_SEED, type LawOptions, type LawReport, tryLaws } from "./laws/try-laws.ts";
import { describeViolation } from "./laws/violation.ts";
import { formatReport } from "./print.ts";
import { type Finding, finding, type KindReport, type Report } from "./report.ts";
import { isStale, openTarget, type Target, type TargetOptions } from "./subjects.ts";
import { checkKinds } from "./threads.ts";

export interface CheckOptions extends LawOptions, TargetOptions {
  /** Whether a warning fails the check too, unless the function's accepted.yaml has it. */
  readonly strict?: boolean;
}

/** What only the command asks for. */
export interface RunOptions extends CheckOptions {
  /** Whether to write accepted.yaml before comparing with it. */
  readonly accept?: boolean;
  /** Whether the function has more kinds than were loaded. */
  readonly someKinds?: boolean;
  readonly onProgress?: (text: string) => void;
}

function toReport(kinds: KindReport[], findings: Finding[], examples: number, options: CheckOptions): Report {
  const { strict = false, seed = DEFAULT_SEED } = options;
  const having = (severity: Finding["severity"]): Finding[] => findings.filter((one) => one.severity === severity);
  const [errors, warnings, notes] = [having("error"), having("warning"), having("note")];
  const ok = errors.length === 0 && !(strict && warnings.length > 0);
  return { ok, strict, seed, kinds, examples, errors, warnings, notes };
}

/** A stale module that keeps the function from loading is a finding. Any other error is thrown again. */
export function staleReport(error: unknown, options: CheckOptions): Report {
  if (!isStale(error)) throw error;
  return toReport([], [finding("stale-module", { message: error.message })], 0, options);
}

/** `check`, with the options of the command. */
export async function runCheck(target: Target, options: RunOptions = {}): Promise<Report> {
  const { accept = false, someKinds = false } = options;
  const opened = await openTarget(target, options).catch((error) => staleReport(error, options));
  if ("ok" in opened) return opened;
  const { conversions, loaded } = opened;
  const file = loaded && shown(join(loaded.folder, ACCEPTED_FILE));
  // Read before the long run, so that a malformed file is reported at once.
  const earlier = file && existsSync(file) && (!accept || someKinds) ? readAccepted(file) : undefined;

  const results = withoutRepeatsInClaims(conversions, await checkKinds(opened, options));
  const kinds = results.flatMap(({ report }) => report ?? []);
  const complete = kinds.length === conversions.length;
  const examples =
    loaded && complete
      ? await checkExamples(shown(join(loaded.folder, "examples")), conversions, someKinds)
      : { compared: 0, findings: [] };
  const findings = [...results, examples].flatMap((result) => result.findings);
  const report = toReport(kinds, findings, examples.compared, options);

  if (file === undefined) return withOneFindingPerCause(report);
  // What the file says of kinds that this run left out is neither compared nor overwritten.
  const unchecked = new Set(someKinds || !complete ? linesOfOtherKinds(earlier ?? [], report) : []);
  let accepted = earlier?.filter((line) => !unchecked.has(line));
  if (accept && report.errors.length === 0) {
    accepted = acceptedLines(report);
    writeAtomically(new Map([[file, formatAccepted([...unchecked, ...accepted])]]));
  }
  return withOneFindingPerCause(accepted ? compareWithAccepted(report, file, accepted) : report);
}

/**
 * All that `crdshift check` does: it accounts for every schema difference, and tries the laws on generated objects.
 * Given a function's folder, it also tests its examples and compares with its accepted.yaml.
 *
 * @example
 * const { warnings } = await check("functions/users", { runs: 100 });
 * assert.deepEqual(warnings.filter(({ code }) => code === "hidden-secret"), []);
 */
export function check(target: Target, options?: CheckOptions): Promise<Report> {
  return runCheck(target, options);
}

/**
 * `check` for any test runner: it rejects with the printed report if the check fails.
 *
 * @example
 * test("the function passes its check", () => assertCheck(new URL(".", import.meta.url), { strict: true }));
 */
export async function assertCheck(target: Target, options: CheckOptions = {}): Promise<void> {
  const report = await check(target, options);
  if (!report.ok) throw new Error(`The check failed.\n\n${formatReport(report)}`);
}

/**
 * Tries the laws alone. Gives one report for each conversion.
 *
 * @example
 * const [{ violations }] = await checkLaws(users, { manifest, runs: 5000, seed: 7 });
 */
export async function checkLaws(target: Target, options: LawOptions & TargetOptions = {}): Promise<LawReport[]> {
  const reports: LawReport[] = [];
  const { conversions, manifestOf } = await openTarget(target, options);
  for (const conversion of conversions) reports.push(await tryLaws(conversion, manifestOf(conversion), options));
  return reports;
}

/**
 * `checkLaws` for any test runner: it rejects with the smallest object and the seed if a law is broken.
 *
 * @example
 * test("nothing is lost", () => assertLaws(users, { crds: ["config/crd/bases"] }));
 */
export async function assertLaws(target: Target, options: LawOptions & TargetOptions = {}): Promise<void> {
  const broken = (await checkLaws(target, options)).flatMap(({ kind, violations }) =>
    violations.map((violation) => `${kind}: ${describeViolation(violation)}`),
  );
  if (broken.length > 0) throw new Error(broken.join("\n\n"));
}
