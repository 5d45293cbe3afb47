import { counted, indented, type Tally } from "../../compare/tally.ts";
import { storageVersion } from "../../core/crd/manifest.ts";
import type { Definition } from "../api/crds.ts";
import type { Unexamined } from "../api/discovery.ts";
import type { Needs } from "./dependents.ts";
import { type Check, type Finding, finding, type Severity } from "./finding.ts";
import { isOldVersion } from "./versions.ts";

// What to tell of those who still need a version: as findings, and as the table of `doctor`.

const MAX_LISTED = 10;

export interface VersionReport extends Needs {
  /** Empty for a version that is not on its way out. */
  readonly nextStep: string;
}

function shortened(lines: readonly string[]): string {
  const more = lines.length > MAX_LISTED ? [`and ${lines.length - MAX_LISTED} more`] : [];
  return indented([...lines.slice(0, MAX_LISTED), ...more]);
}

/** What breaks, or has broken, when the version is not served. */
export function dependentFindings(crd: Definition, needs: Needs, severity: Severity): Finding[] {
  const { version, state } = needs;
  const successor = storageVersion(crd);
  const about = (check: Check, found: Tally, message: string, remedy: string): Finding[] =>
    found.count > 0 ? [finding(check, severity, `${message}:${found.lines()}`, remedy)] : [];
  const serveAgain = state === "not served" || state === "removed" ? `Serve ${version} again. ` : "";
  return [
    ...about(
      "owner-references",
      needs.ownerReferences,
      `Without ${version}, the garbage collector cannot follow ${counted(needs.ownerReferences.count, "owner reference")}`,
      state === "removed"
        ? `Patch each to name ${successor}.`
        : `Run "crdshift migrate --retire ${version}", which updates them.`,
    ),
    ...about(
      "helm",
      needs.helmReleases,
      `Without ${version}, these Helm releases can be neither upgraded nor uninstalled`,
      `${serveAgain}Run "helm upgrade" on each, with a chart that has ${successor} in its place.`,
    ),
    ...about(
      "admission-rules",
      needs.admissionRules,
      `Without ${version}, these admission webhooks and policies stop applying`,
      `Make each name ${successor}, and handle its fields.`,
    ),
    ...about(
      "crossplane",
      needs.crossplane,
      `Without ${version}, Crossplane cannot follow these`,
      `Make each name ${successor}: edit or recreate the Composition, or patch the reference.`,
    ),
  ];
}

export function clientFindings({ version, clients }: Needs, severity: Severity): Finding[] {
  const lines = clients.map(
    ({ manager, objects, lastWrite }) =>
      `${manager}: ${counted(objects, "object")}, last at ${lastWrite ?? "an unknown time"}`,
  );
  const remedy = `See that none of them still uses ${version}. Clients that only read leave no trace.`;
  return lines.length > 0
    ? [finding("managers", severity, `These clients wrote in ${version}:${shortened(lines)}`, remedy)]
    : [];
}

export function unexaminedFindings({ forbidden, failed }: Unexamined, severity: Severity): Finding[] {
  const kinds = [...new Set(forbidden)].sort();
  const more = kinds.length > 5 ? ` and ${kinds.length - 5} more` : "";
  const unseen = "What still names a version was not examined in";
  return [
    kinds.length > 0 &&
      finding(
        "unexamined",
        severity,
        `${unseen} kinds that this user may not list: ${kinds.slice(0, 5).join(", ")}${more}.`,
        "Add the role crdshift-retire of docs/security.md.",
      ),
    failed.length > 0 &&
      finding(
        "unexamined",
        severity,
        `${unseen} these, which failed:${shortened([...new Set(failed)])}`,
        "Repair or remove those APIs.",
      ),
  ].filter((found) => found !== false);
}

/** For `doctor`. While a version is served nothing is broken, and only an old one is worth a note. */
export function presentFindings(crd: Definition, needs: Needs): Finding[] {
  if (needs.state === "not served" || needs.state === "removed") return dependentFindings(crd, needs, "error");
  if (!isOldVersion(crd, needs.version)) return [];
  return [...clientFindings(needs, "note"), ...dependentFindings(crd, needs, "note")];
}

export function nextStep(crd: Definition, needs: Needs, examined: boolean): string {
  const { version, state, mayBeStored, clients, ownerReferences, helmReleases, admissionRules, crossplane } = needs;
  if (!isOldVersion(crd, version)) return "";
  if (mayBeStored) return "crdshift migrate FUNCTION";
  if (helmReleases.count + admissionRules.count + crossplane.count > 0)
    return `move what needs it to ${storageVersion(crd)}`;
  const isClear = state === "not served" && clients.length + ownerReferences.count === 0 && examined;
  return isClear
    ? `remove it, once "migrate --retire ${version}" has run`
    : `crdshift migrate FUNCTION --retire ${version}`;
}

/** One line for each version. */
export function describeNeeds(versions: readonly VersionReport[]): string[] {
  if (versions.length === 0) return [];
  const rows = versions.map((needs) => {
    const counts = {
      client: needs.clients.length,
      "owner reference": needs.ownerReferences.count,
      "Helm release": needs.helmReleases.count,
      "admission rule": needs.admissionRules.count,
      "Crossplane reference": needs.crossplane.count,
    };
    const users = Object.entries(counts).flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []));
    if (needs.mayBeStored) users.unshift("stored objects");
    return [needs.version, needs.state, users.join(", ") || "nothing found", needs.nextStep];
  });
  const table = [["VERSION", "STATE", "NEEDED BY", "NEXT STEP"], ...rows];
  const widthOf = (column: number): number => Math.max(...table.map((row) => row[column]?.length ?? 0)) + 2;
  return table.map((row) => `  ${row.map((cell, column) => cell.padEnd(widthOf(column))).join("")}`.trimEnd());
}
