import { compareAnswers, type Other } from "../../compare/against.ts";
import type { ChangeOptions } from "../../compare/changes.ts";
import type { ObjectProgress } from "../../compare/concurrently.ts";
import type { Input } from "../../compare/inputs.ts";
import { versionOf } from "../../compare/kube-object.ts";
import { counted } from "../../compare/tally.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { type CrdManifest, servedVersions, versionNames } from "../../core/crd/manifest.ts";
import type { KubeClient } from "../api/client.ts";
import { findCrd, storedVersions } from "../api/crds.ts";
import { ListError } from "../api/objects.ts";
import { type CelCounts, describeCel } from "../validity.ts";
import { compareWithCluster } from "./cluster.ts";
import { describeSection, type Section, sectionsOf, sectionsOfChanges, storageCaveat } from "./report.ts";

export type DiffOptions = ChangeOptions & { readonly progress: ObjectProgress };

/** The result of `diff` for one kind. */
export interface KindDiff {
  readonly name: string;
  readonly objects: number;
  /** Differences that lie in no single answer, and whatever kept the comparison from being made. */
  readonly problems: readonly string[];
  readonly sections: readonly Section[];
  readonly notes: readonly string[];
  /** Only a comparison with a cluster validates objects. */
  readonly cel?: CelCounts;
}

export function differs({ problems, sections }: KindDiff): boolean {
  return problems.length > 0 || sections.some((section) => section.differs);
}

/** A kind of which nothing was compared. */
export function uncompared(name: string, said: Partial<Pick<KindDiff, "problems" | "notes">>): KindDiff {
  return { name, objects: 0, problems: [], sections: [], notes: [], ...said };
}

function versionChanges(theirs: readonly string[], ours: readonly string[]): Pick<KindDiff, "problems" | "notes"> {
  return {
    problems: theirs.filter((version) => !ours.includes(version)).map((version) => `${version} would be gone.`),
    notes: ours
      .filter((version) => !theirs.includes(version))
      .map((version) => `${version} is new, so its answers have nothing to be compared with.`),
  };
}

export async function diffAgainst(
  conversion: Conversion,
  other: Other,
  inputs: readonly Input[],
  options: DiffOptions,
): Promise<KindDiff> {
  const known = inputs.filter(({ object }) => other.versions.includes(versionOf(object)));
  const changes = await compareAnswers(conversion, other, known, options);
  const versions = versionChanges(other.versions, conversion.versions);
  return { name: conversion.crd.name, objects: known.length, ...versions, sections: sectionsOfChanges(changes) };
}

export async function diffWithCluster(
  client: KubeClient,
  conversion: Conversion,
  next: CrdManifest,
  options: DiffOptions,
): Promise<KindDiff> {
  const { name } = conversion.crd;
  const live = await findCrd(client, name);
  if (!live) return uncompared(name, { notes: ["It is not installed, so there is nothing to compare."] });
  const { problems, notes } = versionChanges(servedVersions(live), servedVersions(next));
  const dropped = storedVersions(live).filter((version) => !versionNames(next).includes(version));
  if (dropped.length > 0) {
    return uncompared(name, { problems: [`${dropped.join(", ")} would be gone, and objects may be stored there.`] });
  }
  try {
    const comparison = await compareWithCluster(client, { live, next, conversion }, options);
    const { objects, unconvertible } = comparison.survey;
    const failures = `This function does not convert ${counted(unconvertible.count, "object")}:${unconvertible.lines()}`;
    const sections = sectionsOf(comparison);
    const caveat = sections.length > 0 && storageCaveat(comparison);
    return {
      ...{ name, objects, sections, cel: comparison.validity.cel },
      problems: unconvertible.count > 0 ? [failures, ...problems] : problems,
      notes: caveat ? [...notes, caveat] : notes,
    };
  } catch (error) {
    if (!(error instanceof ListError)) throw error;
    return uncompared(name, { problems: [error.message, ...problems], notes });
  }
}

const SHOW_VALUES = "--show-values adds an example of each difference, and the reason of each failure.";

/** A summary, and then each kind about which there is something to say. */
export function describeDiff(kinds: readonly KindDiff[], other: string, { showValues }: ChangeOptions): string {
  const sum = (count: (kind: KindDiff) => number | undefined): number =>
    kinds.reduce((total, kind) => total + (count(kind) ?? 0), 0);
  const inSection = (key: Section["key"]): number =>
    sum(({ sections }) => sections.find((s) => s.key === key)?.objects);
  const [objects, differing] = [sum((kind) => kind.objects), kinds.filter(differs).length];
  const verdict = differing > 0 ? `${counted(differing, "kind")} with differences` : "no difference";
  const summary = [
    `Compared ${counted(objects, "object")} of ${counted(kinds.length, "kind")} with ${other}: ${verdict}.`,
    inSection("empty") > 0 && `Mere empty values differ for ${counted(inSection("empty"), "object")}.`,
    inSection("bothFail") > 0 && `Both sides fail on ${counted(inSection("bothFail"), "object")}.`,
    kinds.some(({ cel }) => cel) &&
      describeCel({ evaluated: sum(({ cel }) => cel?.evaluated), notEvaluated: sum(({ cel }) => cel?.notEvaluated) }),
  ];
  const details = kinds.flatMap(({ name, problems, sections, notes }) => {
    const lines = [...problems, ...sections.map(describeSection), ...notes.map((note) => `note: ${note}`)];
    return lines.length > 0 ? [[name, ...lines].join("\n  ")] : [];
  });
  const hint = inSection("changed") + inSection("bothFail") > 0 && !showValues ? [SHOW_VALUES] : [];
  return [summary.filter(Boolean).join(" "), ...details, ...hint].join("\n\n");
}
