import { compareAnswers, fieldsThatWent, type Other } from "../../compare/against.ts";
import type { Input } from "../../compare/inputs.ts";
import { versionOf } from "../../compare/kube-object.ts";
import { counted } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { type CrdManifest, servedVersions } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { findCrd } from "../api/crds.ts";
import { type Check, type Finding, finding, NO_REMEDY, needsAction, type Severity } from "./finding.ts";
import { type InspectOptions, inspectKind } from "./inspect.ts";
import { describeFindings, type KindReport, total, totalCel } from "./report.ts";
import { changeFindings } from "./upgrade.ts";
import { describeCel } from "./validity.ts";
import { storedVersionFindings } from "./versions.ts";

export function differs({ findings }: KindReport): boolean {
  return findings.some(needsAction);
}

/** A kind of which nothing was compared. That is a difference unless the severity is `note`. */
export function uncompared(name: string, severity: Severity, message: string): KindReport {
  return { name, objects: 0, findings: [finding("crd", severity, message, NO_REMEDY)] };
}

function versionChanges(theirs: readonly string[], ours: readonly string[]): Finding[] {
  const gone = theirs.filter((version) => !ours.includes(version));
  const added = ours.filter((version) => !theirs.includes(version));
  return [
    ...gone.map((version) => finding("versions", "warning", `${version} would be gone.`, NO_REMEDY)),
    ...added.map((version) =>
      finding("versions", "note", `${version} is new, so its answers have nothing to be compared with.`, NO_REMEDY),
    ),
  ];
}

/** Compares a function's answers with those of another function or webhook. */
export async function diffAgainst(
  conversion: Conversion,
  other: Other,
  inputs: readonly Input[],
  options: InspectOptions,
): Promise<KindReport> {
  const known = inputs.filter(({ object }) => other.versions.includes(versionOf(object)));
  const changes = await compareAnswers(conversion, other, known, options);
  const gone = fieldsThatWent(conversion, other).map((field) =>
    finding(
      "versions",
      "warning",
      `${field} would be gone, with its stored values.`,
      "Keep the field, and rename or retype it in a new version.",
    ),
  );
  const findings = [...versionChanges(other.versions, conversion.versions), ...gone, ...changeFindings(changes)];
  return { name: conversion.crd.name, objects: known.length, findings };
}

/** Works out what a function and its CRD would change in a cluster. */
export async function diffWithCluster(
  client: KubeClient,
  conversion: Conversion,
  next: CrdManifest,
  options: InspectOptions,
): Promise<KindReport> {
  const { name } = conversion.crd;
  const crd = await findCrd(client, name);
  if (!crd) return uncompared(name, "note", "It is not installed, so there is nothing to compare.");
  const stored = storedVersionFindings(crd, next);
  if (stored.length > 0) return { name, objects: 0, findings: stored };
  const { objects, cel, findings } = await inspectKind(client, { conversion, crd, next }, options);
  return { name, objects, cel, findings: [...findings, ...versionChanges(servedVersions(crd), servedVersions(next))] };
}

export function describeDiff(kinds: readonly KindReport[], other: string): string {
  const findings = kinds.flatMap((kind) => kind.findings);
  const objectsWith = (check: Check): number => total(findings, (each) => (each.check === check ? each.objects : 0));
  const [objects, differing] = [total(kinds, (kind) => kind.objects), kinds.filter(differs).length];
  const verdict = differing > 0 ? `${counted(differing, "kind")} with differences` : "no difference";
  const summary = [
    `Compared ${counted(objects, "object")} of ${counted(kinds.length, "kind")} with ${other}: ${verdict}.`,
    objectsWith("empty") > 0 && `Mere empty values differ for ${counted(objectsWith("empty"), "object")}.`,
    objectsWith("both-fail") > 0 && `Both sides fail on ${counted(objectsWith("both-fail"), "object")}.`,
    kinds.some(({ cel }) => cel) && describeCel(totalCel(kinds)),
  ];
  return [summary.filter(Boolean).join(" "), ...describeFindings(kinds)].join("\n\n");
}
