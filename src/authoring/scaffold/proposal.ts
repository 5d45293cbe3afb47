import type { Rule } from "../../core/rules/types.ts";
import { fold, listKey, move } from "../../index.ts";
import type { CodecCall } from "./codec-calls.ts";
import type { Field } from "./field.ts";
import { literal } from "./literal.ts";

/** One rule, as a value and as a line of source. */
export interface Proposal {
  readonly rule: Rule;
  readonly source: string;
  readonly imports: readonly string[];
  /** Whether the schemas imply it. Any other is written as a comment. */
  readonly active: boolean;
  readonly evidence: string;
  /** The field that it is about. */
  readonly field: Field;
}

type Verdict = Pick<Proposal, "active" | "evidence">;

export function proposeMove(from: Field, to: Field, call: CodecCall | undefined, verdict: Verdict): Proposal {
  const source = `move(${literal(from.text)}, ${literal(to.text)}${call ? `, ${call.source}` : ""})`;
  const imports = ["move", ...(call?.imports ?? [])];
  return { rule: move(from.text, to.text, call?.codec), source, imports, field: from, ...verdict };
}

export function proposeFold(from: Field, to: Field, call: CodecCall | undefined, evidence: string): Proposal {
  const rule = fold(from.text, to.text, { prefer: "new", codec: call?.codec });
  const source = `fold(${literal(from.text)}, ${literal(to.text)}, { prefer: "new"${call ? `, codec: ${call.source}` : ""} })`;
  return { rule, source, imports: ["fold", ...(call?.imports ?? [])], field: from, active: false, evidence };
}

export function proposeListKey(version: string, list: Field, fields: string[], verdict: Verdict): Proposal {
  const source = `listKey(${literal(version)}, ${literal(list.text)}, ${literal(fields)})`;
  return { rule: listKey(version, list.text, fields), source, imports: ["listKey"], field: list, ...verdict };
}
