import type { Conversion } from "../../core/convert/types.ts";
import { type CrdManifest, storageVersion } from "../../core/crd/manifest.ts";
import { formatPath, samePath } from "../../core/json/path.ts";
import type { FlatRule } from "../../core/rules/types.ts";
import { linkBetween, rulesOf } from "../laws/route.ts";
import { type Comparison, compareVersions, type Place } from "./compare.ts";
import { defaultNotes, directedFindings, inexpressibleFindings, mutualFindings } from "./differences.ts";
import { hiddenFindings } from "./hidden.ts";
import { placesReadByCode } from "./probe.ts";
import { type Finding, finding, type LinkTable, type Row } from "./report.ts";
import { requiredFindings } from "./required.ts";

const VERBS = {
  move: "moved",
  fold: "folded",
  copy: "copied",
  fill: "filled",
  discard: "discarded",
  consume: "consumed",
} as const;

function ruleRows(rule: FlatRule, from: string): Row[] {
  if ("from" in rule) {
    const codec = rule.codec && (rule.codec.inverted ? `invert(${rule.codec.name})` : rule.codec.name);
    return [{ what: VERBS[rule.rule], version: from, path: rule.from, target: rule.to, ...(codec && { codec }) }];
  }
  if (rule.rule !== "fill" && rule.rule !== "discard" && rule.rule !== "consume") return [];
  return [{ what: VERBS[rule.rule], version: rule.version, path: rule.path }];
}

interface Direction extends Comparison {
  readonly readByCode: readonly Place[];
}

function typeFindings(directions: readonly Direction[], rules: readonly FlatRule[]): Finding[] {
  const [forward] = directions as [Direction];
  const { conversion, from, to } = forward;
  const code = rules.flatMap((rule) => (rule.rule === "custom" ? [rule.up, rule.down].map(String) : [])).join();
  const words = new Set(code.match(/[\w-]+/g));
  return forward.conflicts.flatMap(({ path, shape, target }) => {
    const read = directions.some(({ readByCode }, index) =>
      readByCode.some((place) => samePath(place.path, index === 0 ? path : target.path)),
    );
    // Code may convert only values of one form, which no generated one has. It still has to name the field.
    if (read || words.has(String(path.findLast((step) => typeof step === "string")))) return [];
    const name = formatPath(path);
    const there = samePath(path, target.path) ? "" : ` (${formatPath(target.path)})`;
    const message = `the types of ${name} differ, with no rule: ${shape.type} in ${from} and ${target.shape.type} in ${to}${there}`;
    return finding("types-differ", { kind: conversion.kind, from, to, path: name, message });
  });
}

/** Accounts for every difference between two neighbouring versions. */
export async function checkLink(
  conversion: Conversion,
  manifest: CrdManifest,
  from: string,
  to: string,
): Promise<{ table: LinkTable; findings: Finding[] }> {
  const links = [linkBetween(conversion, from, to), linkBetween(conversion, to, from)];
  const rules = rulesOf(links[0]);
  const oneWay = links[1] === undefined;
  const directions: Direction[] = [];
  for (const [source, target] of oneWay ? [[from, to] as const] : [[from, to] as const, [to, from] as const]) {
    const comparison = compareVersions(conversion, manifest, source, target);
    directions.push({ ...comparison, readByCode: await placesReadByCode(comparison) });
  }
  const storage = storageVersion(manifest);
  const rows = rules.flatMap((rule) => ruleRows(rule, from));
  const findings = [...typeFindings(directions, rules), ...mutualFindings(directions[0] as Direction)];
  for (const direction of directions) {
    const { readByCode } = direction;
    for (const place of direction.hidden) {
      const what = readByCode.includes(place) ? "code" : oneWay ? "lost" : "hidden";
      rows.push({ what, version: direction.from, path: formatPath(place.path) });
    }
    findings.push(...(await requiredFindings(direction, readByCode)), ...directedFindings(direction));
    if (storage !== undefined && conversion.route(direction.from, storage)?.[1] === direction.to) {
      findings.push(...inexpressibleFindings(direction, storage));
    }
    if (oneWay) continue;
    const hidden = direction.hidden.filter((place) => !readByCode.includes(place));
    findings.push(...hiddenFindings(direction, hidden), ...defaultNotes(direction));
  }
  const hooks = new Set(links.flatMap((link) => (link?.crdshift === "external-link" ? link.name : [])));
  return { table: { from, to, oneWay, hooks: [...hooks], rows }, findings };
}
