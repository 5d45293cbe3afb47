import type { CommentLine, Entry } from "./entry.ts";

/** What may stand between the end of one value and the dash of the next item. */
const BEFORE_DASH = /(?:[\s:]|#.*|[&!]\S*)*/y;
/** The rest of a document's last line, and the indented comments that follow it. */
const DOCUMENT_TAIL = /[^\n]*(?:\n+[ \t]+#[^\n]*)*/y;

function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

/** The comment at the end of a line that holds no scalar, with the blanks before it. */
function restOfLine(line: string): string {
  const hash = line.indexOf("#");
  return line.slice((hash === -1 ? line : line.slice(0, hash)).trimEnd().length);
}

function commentLine(line: string, entry: Entry): CommentLine {
  const comment = restOfLine(line);
  if (!comment.includes("#")) return { shift: 0, text: line.trim() === "" ? line : "" };
  return { shift: line.indexOf("#") - entry.column, text: comment.trimStart() };
}

/**
 * Walks the text between keys and values, where the comments are, and gives each comment to an entry: to the
 * entry on the same line, else to the entry above if the comment is indented as its content, else to the next entry.
 */
export class CommentScanner {
  cursor: number;
  readonly #text: string;
  /** The entry that a comment on the cursor's line belongs to. */
  #current: Entry | undefined;
  /** The entries that end at the cursor, innermost first. */
  #closed: Entry[] = [];

  constructor(text: string, start: number) {
    this.#text = text;
    this.cursor = start;
  }

  nextDash(): number {
    BEFORE_DASH.lastIndex = this.cursor;
    BEFORE_DASH.test(this.#text);
    return BEFORE_DASH.lastIndex;
  }

  /** Moves on to an entry's key or dash, or to its value. Gives the text that was passed. */
  advance(offset: number, next: Entry): string {
    const passed = this.#text.slice(this.cursor, offset);
    this.#share(passed.split("\n").slice(0, -1), next);
    this.cursor = offset;
    this.#current = next;
    return passed;
  }

  /** After an opening bracket, comments are inside the collection's own text. */
  enterBrackets(offset: number): void {
    this.cursor = offset;
    this.#current = undefined;
  }

  leaveBrackets(end: number, entry: Entry): void {
    const inside = this.#text.slice(this.cursor, end).split("\n").slice(0, -1);
    const last = entry.children.at(-1);
    if (last) this.#share(inside, last);
    this.cursor = end;
    this.#current = entry;
  }

  /** The comment of a block scalar is on its first line, so its last line has none. */
  leaveBlockScalar(end: number): void {
    this.cursor = end;
    this.#current = undefined;
  }

  close(entry: Entry): void {
    this.#closed.push(entry);
  }

  /** Takes the comments at the end of a block document. */
  finish(): void {
    DOCUMENT_TAIL.lastIndex = this.cursor;
    const [tail = ""] = DOCUMENT_TAIL.exec(this.#text) ?? [];
    this.#share(tail.split("\n"), undefined);
    this.cursor += tail.length;
  }

  #share(lines: string[], next: Entry | undefined): void {
    const closed = this.#closed;
    this.#closed = [];
    if (lines.length === 0) return;
    const rest = restOfLine(lines[0] as string);
    const others = lines.slice(1).filter((line) => line.includes("#") || line.trim() === "");
    if (this.#current && !this.#current.beside.includes("#")) this.#current.beside = rest;
    else if (rest.includes("#")) (this.#current ?? next)?.above.push({ shift: 0, text: rest.trimStart() });

    const isTrailing = (line: string): boolean => line.includes("#") && indentOf(line) > (next?.column ?? -1);
    const trailing = closed.length > 0 ? others.findLastIndex(isTrailing) + 1 : 0;
    let depth = 0;
    for (const [index, line] of others.entries()) {
      if (index >= trailing) {
        next?.above.push(commentLine(line, next));
        continue;
      }
      // Once a line has gone to an outer entry, later ones cannot go to an inner one without changing their order.
      while (line.includes("#") && depth < closed.length - 1 && (closed[depth] as Entry).column >= indentOf(line))
        depth++;
      const owner = closed[depth] as Entry;
      owner.below.push(commentLine(line, owner));
    }
  }
}
