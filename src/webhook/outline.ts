const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
/** With this bit set, `[` and `]` read as `{` and `}`. */
const CURLY = 0x20;
const OPEN = 0x7b;
const CLOSE = 0x7d;

const MAX_OUTLINE_VALUES = 10_000;

/** What the text of a review shows before any of it is built. */
export interface ReviewOutline {
  /** How many values the text holds below its root. */
  readonly values: number;
  /** The text with every object and list below `keptDepth` emptied, or nothing if even that is large. */
  readonly text: string;
}

/** Reads JSON text in constant memory, so that a review that is too large to parse can be refused and its object named. */
export function outlineOf(text: string, keptDepth: number): ReviewOutline {
  let outline = "";
  let copiedUpTo = 0;
  let depth = 0;
  let values = 0;
  let shallowValues = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) if (text.charCodeAt(at) === BACKSLASH) at++;
    } else if (code === COMMA) {
      values++;
      if (depth <= keptDepth) shallowValues++;
    } else if ((code | CURLY) === OPEN) {
      // Each value but the first of its parent follows a comma.
      if ((text.charCodeAt(at + 1) | CURLY) !== CLOSE) values++;
      if (depth++ === keptDepth && ++shallowValues < MAX_OUTLINE_VALUES) outline += text.slice(copiedUpTo, at + 1);
    } else if ((code | CURLY) === CLOSE && --depth === keptDepth) {
      copiedUpTo = at;
    }
  }
  return { values, text: shallowValues < MAX_OUTLINE_VALUES ? outline + text.slice(copiedUpTo) : "" };
}
