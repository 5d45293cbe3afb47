import type { Path, Step } from "../../core/json/path.ts";
import type { Json } from "../../core/json/value.ts";

/** A whole line that is a comment or blank. `shift` is its indentation beyond that of the entry that it belongs to. */
export interface CommentLine {
  readonly shift: number;
  readonly text: string;
}

export interface Comments {
  above: CommentLine[];
  /** The rest of the entry's line, from the blanks before the `#` on. */
  beside: string;
  /** Lines that follow the entry's content and are indented as part of it. */
  below: CommentLine[];
}

/** A field, a list item or a whole document, as its author wrote it. */
export interface Entry extends Comments {
  readonly name: Step;
  readonly value: Json;
  readonly offset: number;
  /** Of the key or the dash. */
  readonly column: number;
  /** As written, with its quotes. */
  key?: string;
  /** The blanks between the colon or dash and the value. */
  gap: string;
  anchor?: string;
  alias?: string;
  tag?: string;
  form: "scalar" | "block" | "flow";
  /** A scalar or a flow collection as written. */
  text: string;
  /** Also the fields and items that an alias or a merge brings in. */
  children: Entry[];
  /** The `<<` entries of a map. */
  merges: Entry[];
  /** Whether only a merge brings this field in. */
  inherited?: boolean;
}

/** A place in the converted object, with the entry that it came from, whose spelling and comments it takes over. */
export interface Place extends Comments {
  readonly name: Step;
  readonly value: Json;
  source: Entry | undefined;
  /** Where it sorts among its siblings, if it has no source. */
  offset?: number;
  children: Place[];
}

export function noComments(): Comments {
  return { above: [], beside: "", below: [] };
}

export function hasComments({ above, beside, below }: Comments): boolean {
  return beside.trim() !== "" || above.some(({ text }) => text.trim() !== "") || below.length > 0;
}

/** The entry's spelling, for use in a second place: without its anchors and comments. */
export function spellingOf(entry: Entry, offset: number = entry.offset): Entry {
  const children = entry.children.map((child) => ({ ...spellingOf(child, offset), inherited: false }));
  return { ...entry, ...noComments(), offset, anchor: undefined, merges: [], children };
}

/** Gives a function that finds the entry at a path, or else the deepest one on the way there. */
export function entryFinder(root: Entry): (path: Path) => Entry {
  const indexes = new Map<Entry, Map<Step, Entry>>();
  return (path) => {
    let entry = root;
    for (const step of path) {
      if (!indexes.has(entry)) indexes.set(entry, new Map(entry.children.map((child) => [child.name, child])));
      const child = indexes.get(entry)?.get(step);
      if (!child) break;
      entry = child;
    }
    return entry;
  };
}

export function* descendants<Node extends { children: Node[] }>(node: Node): Generator<Node> {
  const pending = node.children.toReversed();
  for (let next = pending.pop(); next; next = pending.pop()) {
    yield next;
    for (let index = next.children.length - 1; index >= 0; index--) pending.push(next.children[index] as Node);
  }
}
