import { MAX_DEPTH } from "../core/json/value.ts";

/** A fault at a place in the text. `parsing` adds the file's name and the line. */
export class TextFault extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}

export const TOO_DEEP: string = `this nests more than ${MAX_DEPTH} levels deep, which no Kubernetes object needs.`;

export function duplicateKey(key: string): string {
  return `duplicate key ${JSON.stringify(key)}. Remove one of the two, or put "---" between two objects.`;
}

/** Gives a function that tells the line, counted from 1, of an offset in the text. */
export function lineFinder(text: string): (offset: number) => number {
  const starts = [0];
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return (offset) => {
    let low = 0;
    let high = starts.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((starts[middle] as number) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}

/** `{{` where YAML expects a key or a value. Inside quotes or further on in text, it is only text. */
const TEMPLATE_ACTION = /^[ \t]*(?:- +)*(?:[^\s#][^\n#:]*: +)?\{\{/m;
/** A line that holds only an action, which no description does at the very start of a line. */
const OPENING_ACTION = /^\{\{.*\}\}[ \t]*$/m;
const MERGE_CONFLICT = /^<{7} /m;
const MARKDOWN_FENCE = /^(?:```|~~~)/m;
/** Where YAML needs a plain space: in the indentation, or after a dash or a key. */
const ODD_SPACE = /^[ -]*(?:[^\s#:]+:)?[^\P{Zs} ]/mu;

/** Names the likely cause where the text is not meant to be YAML yet. */
function rootCause(text: string, fault: TextFault): TextFault {
  const conflict = MERGE_CONFLICT.exec(text);
  if (conflict) return new TextFault(conflict.index, "this is a Git merge conflict. Resolve it first.");
  const fence = MARKDOWN_FENCE.exec(text);
  if (fence)
    return new TextFault(fence.index, "this is a Markdown code fence. Keep only the lines between the fences.");
  if (!/not valid YAML|key must be text/.test(fault.message)) return fault;
  const lineOf = lineFinder(text);
  const space = ODD_SPACE.exec(text);
  if (space && Math.abs(lineOf(space.index) - lineOf(fault.offset)) <= 1) {
    return new TextFault(
      space.index,
      "this line has a no-break space, as text from a web page often does. Type a plain one.",
    );
  }
  // The parser may notice an action a few lines early or late, but a far one is likely part of a description.
  const lines = text.split("\n");
  const own = lineOf(fault.offset) - 1;
  const first = Math.max(0, own - 2);
  const near = lines.slice(first, own + 3);
  const found = near.findIndex(
    (line, index) => TEMPLATE_ACTION.test(line) || (first + index === own && line.includes("{{")),
  );
  const offset =
    found === -1
      ? text.search(OPENING_ACTION)
      : lines.slice(0, first + found).reduce((sum, line) => sum + line.length + 1, 0);
  if (offset === -1) return fault;
  return new TextFault(
    offset,
    'this is a Helm or Go template ("{{"), not YAML. Render it first, as with "helm template".',
  );
}

/** Runs a parser, and gives a fault in the text the file's name and the line. */
export function parsing<T>(text: string, name: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof TextFault)) throw error;
    const { offset, message } = rootCause(text, error);
    throw new Error(`${name}:${lineFinder(text)(offset)}: ${message}`);
  }
}
