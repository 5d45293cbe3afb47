import { canonicalJson } from "../json/text.ts";
import type { Json } from "../json/value.ts";
import type { DeleteEdit, DescribeListEdit, Edit, EditStep, InsertItemEdit, ReorderEdit, SetEdit } from "./edit.ts";
import type { ListIndex } from "./lists/list-index.ts";

/** Edits arranged by place, so that restoring visits only what they touch. */
export interface EditNode {
  readonly step: EditStep;
  readonly children: Map<string, EditNode>;
  write?: SetEdit | DeleteEdit;
  insert?: InsertItemEdit;
  reorder?: ReorderEdit;
  description?: DescribeListEdit;
  /** The list that it was last applied to. Verification applies the same edits to the same lists many times. */
  lastList?: { readonly items: readonly Json[]; readonly index: ListIndex };
}

/** Keeps apart field names, references to items, and the indexes at which new items are inserted. */
function childName(step: EditStep, inserts: boolean): string {
  if (typeof step === "string") return `.${step}`;
  return step.kind === "index" && inserts ? `+${step.index}` : canonicalJson(step);
}

export function arrangeEdits(edits: readonly Edit[]): EditNode {
  const root: EditNode = { step: "", children: new Map() };
  for (const edit of edits) {
    let node = root;
    edit.path.forEach((step, depth) => {
      const name = childName(step, edit.kind === "insertItem" && depth === edit.path.length - 1);
      const child = node.children.get(name) ?? { step, children: new Map() };
      node.children.set(name, child);
      node = child;
    });
    if (edit.kind === "set" || edit.kind === "delete") node.write = edit;
    else if (edit.kind === "insertItem") node.insert = edit;
    else if (edit.kind === "reorder") node.reorder = edit;
    else if (edit.kind === "describeList") node.description = edit;
  }
  return root;
}
