import type { RestoredField } from "../../core/convert/types.ts";
import { removeAt } from "../../core/json/tree.ts";
import type { JsonObject } from "../../core/json/value.ts";
import { stringifyYaml } from "../../files/write.ts";
import { withoutPreserved } from "../../index.ts";
import { objectName } from "../../manifests/convert-object.ts";
import { NOT_RESTORED } from "../../manifests/findings.ts";
import { show } from "../laws/violation.ts";
import type { AnnotationView, Explanation, LinkStep, VersionView } from "./explain.ts";

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

function objectLines(object: JsonObject): string[] {
  return stringifyYaml(removeAt(withoutPreserved(object), [["metadata", "managedFields"]]))
    .trimEnd()
    .split("\n");
}

function annotationText({ link, paths, otherKind, dropped, linked, outdated }: AnnotationView): string {
  if (otherKind) return "was copied from an object of another kind, and is ignored";
  if (link === undefined) {
    return dropped ? `would be dropped, since ${dropped}` : "has a newer format, and passes through untouched";
  }
  const [owner, hider] = link;
  const content =
    paths.length > 0
      ? `holds ${paths.join(", ")} of ${owner}, hidden in ${hider}`
      : `holds no value, only what helps to restore those of ${owner}`;
  if (dropped) return `${content}; it would be dropped, or a part of it, since ${dropped}`;
  if (!linked) return `${content}; the function has no such link, so it passes through untouched`;
  return outdated ? `${content}; the object shows those fields itself, so it would be dropped` : content;
}

function preservedLine({ version, path, action, value, outcome }: RestoredField): string {
  const what = {
    set: `${path}: ${show(value)}`,
    insertItem: `the item ${show(value)} of ${path.replace(/\[\]$/, "")}`,
    delete: `the absence of ${path}`,
    reorder: `the order of ${path}`,
  }[action as string];
  if (outcome === "restored") return `would be restored in ${version}: ${what}`;
  return `would not be restored in ${version}: ${what}, because ${NOT_RESTORED[outcome]}`;
}

function stepLines({ from, to, rules, hidden, preserves }: LinkStep): string[] {
  const rows = [
    ...rules,
    ...hidden.map((path) => ({ label: "hidden", text: `${path}, which an annotation keeps for ${from}` })),
  ];
  const lines = rows.map(({ label, text }) => `${label.padEnd(9)}  ${text}`);
  const heading = `${from} -> ${to}${preserves ? "" : " (no way back, so nothing is preserved)"}`;
  return [heading, ...indented(lines.length > 0 ? lines : ["every field keeps its path"])];
}

function viewLines(view: VersionView): string[] {
  if ("failure" in view) return [`In ${view.version}: it does not convert`, ...indented([view.failure])];
  return [`In ${view.version}:`, ...indented([...view.steps.flatMap(stepLines), "", ...objectLines(view.object)])];
}

/** The explanation as `crdshift explain` prints it. */
export function formatExplanation({ object, version, unknown, annotations, preserved, views }: Explanation): string {
  const section = (heading: string, lines: readonly string[]): string[][] =>
    lines.length > 0 ? [[heading, ...indented(lines)]] : [];
  const sections = [
    [`${objectName(object)}, in ${version}:`, ...indented(objectLines(object))],
    ...section(`The function's schema of ${version} lacks these fields, so no rule applies to them:`, unknown),
    ...section(
      "Its annotations:",
      annotations.map((one) => `${one.annotation} ${annotationText(one)}`),
    ),
    ...(annotations.length === 0 ? [["It has no annotation of crdshift, so nothing is hidden in it."]] : []),
    ...section("What they preserve:", preserved.map(preservedLine)),
    ...views.map(viewLines),
  ];
  return sections.map((lines) => lines.join("\n")).join("\n\n");
}
