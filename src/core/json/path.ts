import { DefinitionError } from "../errors.ts";

/** Every item of a list, spelled `[]`. */
export const ITEM = -1;
/** Every value of a map, spelled `.*`. */
export const VALUE = -2;

/** A field name, a list index, `ITEM` or `VALUE`. */
export type Step = string | number;
export type Path = readonly Step[];

const PLAIN_NAME = /^[^.[\]"*\s\p{C}]+$/u;
const TOKEN = /\[\]|\[("(?:[^"\\]|\\.)*")\]|(?:^|\.)(\*|[^.[\]"*\s]+)/y;

function quotedKey(literal: string): string | undefined {
  try {
    return JSON.parse(literal);
  } catch {
    return undefined;
  }
}

/** Reads `a.b`, `a[]`, `a.*` and `a["x.y/z"]`. The empty text is the empty path. */
export function parsePath(text: string): Path {
  if (typeof text !== "string") throw new DefinitionError('A path must be a string, such as "spec.replicas".');
  const steps: Step[] = [];
  for (let at = 0; at < text.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const [token, literal, name] = (text[0] === "." ? null : TOKEN.exec(text)) ?? [];
    const step = token === "[]" ? ITEM : name === "*" ? VALUE : literal ? quotedKey(literal) : name;
    if (step === undefined) {
      throw new DefinitionError(
        `${JSON.stringify(text)} is not a path (at character ${at + 1}). ` +
          'Write a.b for a field, a[] for every item, a.* for every map value and a["x.y/z"] for an awkward key.',
      );
    }
    steps.push(step);
  }
  return steps;
}

export function formatPath(path: Path): string {
  let text = "";
  for (const step of path) {
    if (step === ITEM) text += "[]";
    else if (step !== VALUE && (typeof step === "number" || !PLAIN_NAME.test(step)))
      text += `[${JSON.stringify(step)}]`;
    else text += `${text && "."}${step === VALUE ? "*" : step}`;
  }
  return text;
}

export function isWildcard(step: Step): boolean {
  return step === ITEM || step === VALUE;
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index]);
}

export function samePath(a: Path, b: Path): boolean {
  return a.length === b.length && startsWith(a, b);
}

/** Like `startsWith`, but a wildcard in the pattern stands for any index or key. */
export function matchesPrefix(path: Path, pattern: Path): boolean {
  return (
    pattern.length <= path.length &&
    pattern.every((wanted, index) => {
      const step = path[index];
      if (wanted === ITEM) return typeof step === "number" && step !== VALUE;
      return step === wanted || (wanted === VALUE && typeof step === "string");
    })
  );
}

/** The path with `[]` in place of each index. */
export function asPattern(path: Path): Path {
  return path.map((step) => (typeof step === "number" && step >= 0 ? ITEM : step));
}
