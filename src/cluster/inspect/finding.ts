import type { Values } from "../../compare/changes.ts";
import { counted, describeGroup, type Group, type Groups, indented } from "../../compare/tally.ts";
import { stringifyJson } from "../../core/json/text.ts";

/** An error breaks clients or loses data, a warning will or blocks an upgrade, and a note needs no action. */
export type Severity = "error" | "warning" | "note";

/** What was examined. These names are in the JSON of the commands. */
export type Check =
  // The CRD and its webhook.
  | "crd"
  | "block"
  | "ca"
  | "admission"
  | "function"
  | "release"
  | "versions"
  | "stored-versions"
  // The objects as they are.
  | "objects"
  | "invalid"
  | "annotations"
  | "managers"
  | "stranded"
  | "caches"
  | "round-trip"
  | "cache-fill"
  // What still names a version.
  | "owner-references"
  | "helm"
  | "admission-rules"
  | "crossplane"
  | "compositions"
  | "unexamined"
  // What a change would do to them.
  | "lost"
  | "changed"
  | "unanswered"
  | "orphaned"
  | "both-fail"
  | "empty"
  | "ignored-annotations"
  | "remains";

export interface Finding {
  readonly check: Check;
  readonly severity: Severity;
  /** Further lines are indented. It holds a value of an object only if `--show-values` asked for that. */
  readonly message: string;
  readonly remedy: string;
  /** For a finding about objects: how many, and the lines of the message as data. */
  readonly objects?: number;
  readonly groups?: readonly (Group & { readonly values?: Values })[];
}

export const NO_REMEDY = "None, if that is intended.";
export const RUN_MIGRATE = 'Run "crdshift migrate".';
export const RUN_WIRE = 'Run "crdshift wire".';

const VALUE_LENGTH = 200;

export function finding(check: Check, severity: Severity, message: string, remedy: string): Finding {
  return { check, severity, message, remedy };
}

function describeValues(values: Values = {}): string[] {
  return (["theirs", "ours"] as const).flatMap((side) => {
    const text = values[side] === undefined ? "" : stringifyJson(values[side]);
    const clipped = text.length > VALUE_LENGTH ? `${text.slice(0, VALUE_LENGTH)}...` : text;
    return text ? [`  ${side === "ours" ? "this function:" : "the other:    "} ${clipped}`] : [];
  });
}

/** The finding with its message continued, as in "... 2 objects:" and a line for each group. None if no object was found. */
export function aboutObjects(
  found: Groups,
  start: Finding,
  valuesOf?: (what: string) => Values | undefined,
): Finding[] {
  const { objects } = found;
  if (objects === 0) return [];
  const groups = found.toJSON().map((group) => ({ ...group, values: valuesOf?.(group.what) }));
  const lines = groups.flatMap((group) => [describeGroup(group), ...describeValues(group.values)]);
  return [{ ...start, message: `${start.message} ${counted(objects, "object")}:${indented(lines)}`, objects, groups }];
}

export function needsAction({ severity }: Finding): boolean {
  return severity !== "note";
}
