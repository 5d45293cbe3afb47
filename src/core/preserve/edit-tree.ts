import { canonicalJson } from "../json/text.ts";
import type { Edit, EditStep, ItemRef } from "./edit.ts";

/** Edits arranged by place, so that restoring visits only what they touch. */
export interface EditNode {
  readonly step: EditStep;
  readonly children: Map<string, EditNode>;
  /** Sets or deletes this place. */
  write?: Edit;
  insert?: Edit;
  order?: Edit;
  context?: string;
}

/** Keeps field names, item references and insertions by position apart. */
function nameOf(step: EditStep, inserts: boolean): string {
  if (typeof step === "string") return `.${step}`;
  return typeof step === "number" && inserts ? `+${step}` : canonicalJson(step as ItemRef);
}

export function arrangeEdits(edits: readonly Edit[]): EditNode {
  const root: EditNode = { step: "", children: new Map() };
  for (const edit of edits) {
    let node = root;
    edit.p.forEach((step, depth) => {
      const name = nameOf(step, edit.i !== undefined && depth === edit.p.length - 1);
      const child = node.children.get(name) ?? { step, children: new Map() };
      node.children.set(name, child);
      node = child;
    });
    if (edit.i !== undefined) node.insert = edit;
    else if (edit.o !== undefined) node.order = edit;
    else if (edit.s !== undefined) node.context = edit.s;
    else if (edit.u === undefined) node.write = edit;
  }
  return root;
}
