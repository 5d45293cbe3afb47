import { formatPath, type Path } from "../../core/json/path.ts";
import { type CommentLine, descendants, type Entry, hasComments, type Place } from "./entry.ts";
import type { Pairs } from "./pairing.ts";

/** All of an entry's comments as whole lines. */
export function commentLines({ above, beside, below }: Entry): CommentLine[] {
  return [...above.map(({ text }) => text), beside, ...below.map(({ text }) => text)]
    .filter((text) => text.trim() !== "")
    .map((text) => ({ shift: 0, text: text.trim() }));
}

function isBlank(line: CommentLine | undefined): boolean {
  return line?.text.trim() === "";
}

/** Says what the comment was about, since it now stands beside something else. */
function labelled(entry: Entry, path: Path): CommentLine[] {
  const lines = commentLines(entry);
  const last = lines.pop();
  const own = last ? [...lines, { shift: 0, text: `${last.text} (was on ${formatPath(path)})` }] : [];
  const inner = [...entry.merges, ...entry.children].flatMap((child) => labelled(child, [...path, child.name]));
  return [...own, ...inner];
}

/**
 * Keeps the comments of entries that have no place in the result. If all fields have moved out of a parent, the parent's
 * comment goes to the first of those fields, its heir. The comment of a dropped field stays where the field was.
 */
export function keepStrayComments(source: Entry, { root, placed }: Pairs): void {
  const heirOf = (entry: Entry): Place | undefined => {
    if (placed.has(entry)) return placed.get(entry);
    for (const inner of descendants(entry)) if (placed.has(inner)) return placed.get(inner);
    return undefined;
  };

  function visit(entry: Entry, path: Path, heir: Place): void {
    const stayed = new Set(placed.get(entry)?.children);
    let waiting: CommentLine[] = [];
    for (const child of entry.children) {
      const childHeir = heirOf(child);
      if (!childHeir) {
        // The blank line that set a group of fields apart outlives the group's first field.
        if (isBlank(child.above[0]) && !isBlank(waiting[0])) waiting.unshift({ shift: 0, text: "" });
        waiting.push(...labelled(child, [...path, child.name]));
        continue;
      }
      visit(child, [...path, child.name], childHeir);
      if (!placed.has(child) && hasComments(child)) childHeir.above.unshift(...commentLines(child));
      if (!stayed.has(childHeir)) continue;
      if (isBlank(childHeir.above[0]) && waiting.every(isBlank)) waiting = [];
      childHeir.above.unshift(...waiting);
      waiting = [];
    }
    if (waiting.every(isBlank)) waiting = [];
    // A merge that stays in its map is written with its comments.
    if (!placed.has(entry)) waiting.push(...entry.merges.flatMap(commentLines));
    if (placed.has(entry) && heir.children.length > 0) heir.children.at(-1)?.below.push(...waiting);
    else heir.above.push(...waiting);
  }

  visit(source, [], root);
}
