import type { JsonObject } from "../core/json/value.ts";
import type { RuleDescription } from "../core/rules/rule.ts";
import type { LawReport } from "./laws/try-laws.ts";
import type { Violation } from "./laws/violation.ts";

/** Each kind of finding in order of harm, with what to do about it. An error always fails a check, a warning under `strict`. */
export const FINDINGS = {
  "discarded-value-copied": ["error", "Stop reading that field, or use consume if its value may live on."],
  "broken-law": [
    "error",
    "Convert the object above to see it happen, and correct the rule or the code for that field.",
  ],
  "types-differ": ["error", "Add move(from, to, codec) with a codec between the types, or convert it in custom."],
  "wrong-type": ["error", "Return the type of the target field, or undefined for a value that it cannot hold."],
  "stale-path": ["error", "Change that path in the CRD. As it is, it finds nothing, or another field."],
  "slow-code": [
    "error",
    "Return undefined for a value that large, or refuse it in the schema. The check of this kind ends here.",
  ],
  "stale-module": ["error", 'Run "crdshift generate" on the CRD again, and commit the module.'],
  "example-differs": ["error", "Correct the rules, or the example."],
  "bad-example": ["error", "Files <name>.<version>.yaml of one name hold the same objects, each in its own version."],
  "hidden-secret": [
    "warning",
    "Annotations are often logged and shown. Use discard, or add the field to both versions.",
  ],
  "one-way": ["warning", "Add a hook binding for the missing direction."],
  "way-back-differs": ["warning", "Add the opposite binding for each step of one of the two routes."],
  "hook-refuses": [
    "warning",
    "Let the hook pass over what is missing or odd: one stored object that it refuses stalls every LIST.",
  ],
  "missing-move": ["warning", "Add the rule if the two are one field. If they are not, accept this warning."],
  "field-skips-version": [
    "warning",
    "Link the two versions directly, or link all versions to an internal version that has the field.",
  ],
  "stale-fill": [
    "warning",
    "Use derive for a field that follows others. Keep fill for a first value that clients may change.",
  ],
  "unfilled-default": ["warning", "Supply the default with fill(version, path, value)."],
  "custom-wrong-type": ["warning", "Write the type of the target field. A value of another type is left out."],
  "not-expressible": ["warning", "Refuse such values in the schema (pattern, enum, maxItems), or extend the codec."],
  "discard-in-text": ["warning", "Refuse such text in the schema, with a pattern or a CEL rule, or accept its loss."],
  "spec-status-move": ["warning", "A write to spec ignores status, and the reverse. Keep the field on one side."],
  "invalid-output": [
    "warning",
    "Refuse such objects in their own version, or change the rules: they cannot be updated in the other.",
  ],
  "required-field": ["warning", "Supply it with fill(version, path, value), give it a default, or make it optional."],
  "enums-differ": ["warning", "Translate the values with enumMap, or allow the same ones in both versions."],
  "defaults-differ": ["warning", "Give both versions the same default, or an object depends on where it was written."],
  "list-without-keys": [
    "warning",
    "Add a field that identifies an item to both versions. If a new value means a new item, which rightly loses them, say so with listKey.",
  ],
  "constraints-differ": [
    "warning",
    "Align the schemas, or an object may be refused when updated in the other version.",
  ],
  "hidden-unbounded": [
    "warning",
    "Annotations hold 256 KiB in all. Set maxLength, maxItems or maxProperties. If its values are always small, accept this with --accept.",
  ],
  "example-not-compared": ["note", "Name two files <name>.<version>.yaml, with one name and two versions."],
  "default-is-unedited": ["note", "Setting the default there does not replace a value that was preserved."],
} as const;

export type FindingCode = keyof typeof FINDINGS;

export interface Finding {
  readonly code: FindingCode;
  readonly severity: "error" | "warning" | "note";
  readonly kind?: string;
  readonly group?: string;
  /** The two versions that it concerns. `path` is spelled as in the first. */
  readonly from?: string;
  readonly to?: string;
  readonly path?: string;
  /** What differs there, in few words. If it changes, an accepted warning counts as a new one. */
  readonly detail?: string;
  /** Findings of one code and cause are reported as one. That has no `path`, and no `kind` if they are of several. */
  readonly cause?: string;
  /** Of such a finding: how many it stands for, and each of them. */
  readonly count?: number;
  readonly places?: readonly Finding[];
  /** Among those of one code, a lower rank does more harm. */
  readonly rank?: number;
  /** The smallest valid object that was found to be refused in the other version. */
  readonly example?: JsonObject;
  readonly message: string;
  readonly remedy: string;
  readonly violation?: Violation;
}

export function finding(code: FindingCode, details: Omit<Finding, "code" | "severity" | "remedy">): Finding {
  const [severity, remedy] = FINDINGS[code];
  return { code, severity, ...details, remedy };
}

/**
 * One line of a link's table: a rule, or a field that no rule names. Such a field is `hidden`, `code` if a custom function
 * or a hook converts it, or `lost` where nothing preserves it.
 */
export type Row = RuleDescription;

export interface LinkTable {
  readonly from: string;
  readonly to: string;
  readonly oneWay: boolean;
  readonly hooks: readonly string[];
  readonly rows: readonly Row[];
}

export interface KindReport {
  readonly kind: string;
  readonly group: string;
  readonly links: readonly LinkTable[];
  readonly laws: LawReport;
}

/** One row or warning, as accepted.yaml records it. */
export interface AcceptedLine {
  /** With its group. */
  readonly kind: string;
  readonly link: string;
  /** The label of a row, such as `hidden`, or `warning` and a code. */
  readonly heading: string;
  readonly text: string;
}

export interface Report {
  readonly ok: boolean;
  readonly strict: boolean;
  readonly seed: number;
  readonly kinds: readonly KindReport[];
  /** How many conversions from one example to another were compared. */
  readonly examples: number;
  readonly errors: readonly Finding[];
  /** Those that are not accepted. */
  readonly warnings: readonly Finding[];
  /** Where the known limits of preservation apply. They never fail a check. */
  readonly notes: readonly Finding[];
  /** If the function has an accepted.yaml: how many warnings it accepts, and what differs from it. */
  readonly accepted?: {
    readonly file: string;
    readonly warnings: number;
    readonly added: readonly AcceptedLine[];
    readonly removed: readonly AcceptedLine[];
  };
}
