import { copies, type Field } from "./field.ts";
import { type Translation, translate } from "./translation.ts";

/** The innermost pair of lists or maps around a field. A rule cannot move a field out of it. */
export type Scope = string;

/** A field that is taken to have moved. */
export interface Match {
  readonly left: Field;
  readonly right: Field;
  readonly scope: Scope;
  readonly evidence: string;
  /** Whether the types imply it. Everything else is only suggested. */
  readonly certain: boolean;
}

/** Two fields that correspond. */
export interface Pair {
  readonly left: Field;
  readonly right: Field;
  readonly scope: Scope;
  /** False for a suggested move and for all that lies below one. */
  readonly certain: boolean;
  readonly match?: Match;
  readonly translation?: Translation;
  /** Whether their types differ in a way that no codec is known to bridge. */
  readonly clash: boolean;
}

/** A field that has no counterpart, although its parent has one. */
export interface Unmatched {
  readonly field: Field;
  readonly scope: Scope;
  /** The same for the unmatched fields of two parents that correspond. */
  readonly parents: Pair;
  /** The unmatched fields of both parents, itself among them. */
  readonly siblings: readonly Field[];
}

export interface Alignment {
  readonly pairs: readonly Pair[];
  readonly left: readonly Unmatched[];
  readonly right: readonly Unmatched[];
}

/** Lays two versions side by side as a link does: the matches as given, and everything else by its path. */
export function align(leftRoot: Field, rightRoot: Field, matches: readonly Match[]): Alignment {
  const moved = new Set(matches.flatMap(({ left, right }) => [left, right]));
  const pairs: Pair[] = [];
  const unmatched = { left: [] as Unmatched[], right: [] as Unmatched[] };

  function visitChildren(parents: Pair): void {
    const { left, right, scope, certain } = parents;
    const paired = new Set<Field>();
    const siblings: Field[] = [];
    for (const child of left.children.values()) {
      const other = right.children.get(child.name);
      if (!other || moved.has(child) || moved.has(other)) continue;
      paired.add(child).add(other);
      visit(child, other, scope, certain);
    }
    for (const [side, own, other] of [
      ["left", left, right],
      ["right", right, left],
    ] as const) {
      for (const field of own.children.values()) {
        const heldAnyway = !other.children.has(field.name) && (other.values ? copies(field, other.values) : other.open);
        if (paired.has(field) || moved.has(field) || heldAnyway) continue;
        siblings.push(field);
        unmatched[side].push({ field, scope, parents, siblings });
      }
    }
  }

  function visit(left: Field, right: Field, scope: Scope, certain: boolean, match?: Match): void {
    const translation = translate(left, right);
    const collections = left.items && right.items ? "items" : left.values && right.values ? "values" : undefined;
    const pair = {
      left,
      right,
      scope,
      certain,
      match,
      translation,
      clash: !translation && !collections && !copies(left, right),
    };
    pairs.push(pair);
    if (translation?.inner) visit(...translation.inner, left.text, certain && translation.certain);
    else if (collections) visit(left[collections] as Field, right[collections] as Field, left.text, certain);
    else if (left.type === "object" && right.type === "object") visitChildren(pair);
  }

  visit(leftRoot, rightRoot, "", true);
  for (const match of matches) visit(match.left, match.right, match.scope, match.certain, match);
  return { pairs, ...unmatched };
}
