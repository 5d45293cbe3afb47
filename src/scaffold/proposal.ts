import { formatPath, type Path } from "../core/json/path.ts";
import type { Json } from "../core/json/value.ts";
import type { Rule } from "../core/rules/rule.ts";
import { fill, fold, listKey, move } from "../index.ts";
import type { CodecCall } from "./codec-calls.ts";
import type { Field } from "./field.ts";
import { literal } from "./literal.ts";

/** The older version of a link is on its left. */
export type Side = "left" | "right";

/** The paths that a rule names. One that concerns a single version has only that side's. */
export type RulePaths = Readonly<Partial<Record<Side, Path>>>;

/** One rule, as a value and as a line of source. */
export interface Proposal {
  readonly rule: Rule;
  readonly source: string;
  readonly paths: RulePaths;
  /** The source with other paths, as it reads inside `under`. */
  sourceWith(paths: RulePaths): string;
  readonly imports: readonly string[];
  /** Whether the schemas imply it. Any other is written as a comment. */
  readonly active: boolean;
  readonly evidence: string;
  /** The field that it is about. */
  readonly field: Field;
}

type Verdict = Pick<Proposal, "active" | "evidence">;

/** A field, with the version that has it. */
export interface VersionedField {
  readonly version: string;
  readonly side: Side;
  readonly field: Field;
}

/** The source of a call whose paths stand between two runs of other arguments. */
function written(
  name: string,
  before: readonly string[],
  paths: RulePaths,
  after: readonly string[],
): Pick<Proposal, "source" | "paths" | "sourceWith"> {
  const sourceWith = ({ left, right }: RulePaths): string => {
    const quoted = [left, right].flatMap((path) => (path ? literal(formatPath(path)) : []));
    return `${name}(${[...before, ...quoted, ...after].join(", ")})`;
  };
  return { source: sourceWith(paths), paths, sourceWith };
}

export function proposeMove(from: Field, to: Field, call: CodecCall | undefined, verdict: Verdict): Proposal {
  return {
    rule: move(from.text, to.text, call?.codec),
    ...written("move", [], { left: from.path, right: to.path }, call ? [call.source] : []),
    imports: ["move", ...(call?.imports ?? [])],
    field: from,
    ...verdict,
  };
}

export function proposeFold(from: Field, to: Field, call: CodecCall | undefined, evidence: string): Proposal {
  const options = `{ prefer: "new"${call ? `, codec: ${call.source}` : ""} }`;
  return {
    rule: fold(from.text, to.text, { prefer: "new", codec: call?.codec }),
    ...written("fold", [], { left: from.path, right: to.path }, [options]),
    imports: ["fold", ...(call?.imports ?? [])],
    field: from,
    active: false,
    evidence,
  };
}

export function proposeListKey({ version, side, field }: VersionedField, keys: string[], verdict: Verdict): Proposal {
  return {
    rule: listKey(version, field.text, keys),
    ...written("listKey", [literal(version)], { [side]: field.path }, [literal(keys)]),
    imports: ["listKey"],
    field,
    ...verdict,
  };
}

export function proposeFill({ version, side, field }: VersionedField, value: Json, evidence: string): Proposal {
  return {
    rule: fill(version, field.text, value),
    ...written("fill", [literal(version)], { [side]: field.path }, [literal(value)]),
    imports: ["fill"],
    field,
    active: true,
    evidence,
  };
}
