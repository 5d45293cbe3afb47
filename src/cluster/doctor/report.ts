import { counted } from "../../compare/tally.ts";
import type { Diagnosis } from "./doctor.ts";
import type { Finding, Severity } from "./findings.ts";

const SEVERITIES: readonly Severity[] = ["error", "warning", "note"];

function problemsOf(crds: readonly Diagnosis[]): Finding[] {
  return crds.flatMap(({ findings }) => findings).filter(({ severity }) => severity !== "note");
}

export function isHealthy(crds: readonly Diagnosis[]): boolean {
  return problemsOf(crds).length === 0;
}

function seconds(value: number): string {
  return `about ${Number(value.toPrecision(2))} s`;
}

function describeFinding({ severity, message, remedy }: Finding): string {
  return `  ${severity}: ${message}\n    remedy: ${remedy}`;
}

function describeOne(crd: Diagnosis): string {
  const { roundTripMs, cacheFillSeconds, concurrentCalls } = crd;
  const facts = {
    endpoint: crd.endpoint,
    release: crd.release,
    versions:
      crd.storageVersion &&
      `served ${crd.servedVersions.join(", ")}; storage ${crd.storageVersion}; stored ${crd.storedVersions.join(", ")}`,
    objects: crd.objects,
    "round trip": roundTripMs === null ? null : `${roundTripMs.toFixed(1)} ms, as the API server sees it`,
    "cache fill":
      cacheFillSeconds === null
        ? null
        : `${seconds(cacheFillSeconds)}, with ${counted(concurrentCalls ?? 1, "call")} at a time`,
    verdict: crd.verdict,
  };
  return [
    crd.name,
    ...Object.entries(facts).flatMap(([label, value]) => (value === null ? [] : `  ${`${label}:`.padEnd(12)}${value}`)),
    ...crd.findings.map(describeFinding),
  ].join("\n");
}

/** Each distinct finding once, under the CRDs that have it, the gravest first. */
function describeMany(crds: readonly Diagnosis[]): string[] {
  const affected = new Map<string, string[]>();
  for (const severity of SEVERITIES) {
    for (const { name, findings } of crds) {
      for (const text of findings.filter((finding) => finding.severity === severity).map(describeFinding))
        affected.set(text, [...(affected.get(text) ?? []), name]);
    }
  }
  const longest = Math.max(...crds.map(({ cacheFillSeconds }) => cacheFillSeconds ?? -1));
  const slowest = crds.find(({ cacheFillSeconds }) => cacheFillSeconds === longest);
  return [
    ...[...affected].map(([text, names]) => {
      const more = names.length > 3 ? ` and ${names.length - 3} more` : "";
      return `${names.slice(0, 3).join(", ")}${more}\n${text}`;
    }),
    ...(slowest ? [`The longest cache fill takes ${seconds(longest)} (${slowest.name}). ${slowest.verdict}`] : []),
  ];
}

/** A summary, what needs attention, and the verdict. The facts of each kind are printed only if there is one kind. */
export function describeDiagnoses(crds: readonly Diagnosis[]): string {
  const findings = crds.flatMap((crd) => crd.findings);
  const objects = crds.reduce((sum, crd) => sum + (crd.objects ?? 0), 0);
  const counts = SEVERITIES.map((severity) =>
    counted(findings.filter((each) => each.severity === severity).length, severity),
  );
  const problems = problemsOf(crds).length;
  const partly = findings.some(({ check }) => check === "release" || check === "function");
  return [
    `${counted(crds.length, "kind")}, ${counted(objects, "object")}: ${counts.join(", ")}.`,
    ...(crds.length === 1 ? crds.map(describeOne) : describeMany(crds)),
    problems > 0
      ? `${problems} ${problems === 1 ? "finding needs" : "findings need"} attention.`
      : `Healthy${partly ? ", as far as it was examined: see the notes" : ""}.`,
  ].join("\n\n");
}
