import { DefinitionError } from "../errors.ts";
import { getOwn, type Json } from "./value.ts";

/** Every item of a list, spelled `[]`. */
export const ITEM = -1;
/** Every value of a map, spelled `.*`. */
export const VALUE = -2;

/** A field name, a list index, `ITEM`, `VALUE`, or the step of an item selector. */
export type Step = string | number;
export type Path = readonly Step[];

const PLAIN_NAME = /^[^.[\]"*\s\p{C}]+$/u;
const QUOTED = /"(?:[^"\\]|\\.)*"/.source;
const PLAIN = /[^.[\]"*\s]+/.source;
const TOKEN = /* @__PURE__ */ new RegExp(
  `\\[\\]|\\[(${QUOTED})\\]|(?:^|\\.)(\\*|${PLAIN})|\\[([\\w-]+)=(${QUOTED}|${PLAIN})\\]`,
  "y",
);
/** Without quotes, these values of a selector are no text. */
const LITERAL = /^(?:true|false|0|-?[1-9]\d{0,14})$/;

function quotedKey(literal: string): string | undefined {
  try {
    return JSON.parse(literal);
  } catch {
    return undefined;
  }
}

function readSelector(field: string, text: string): Step | undefined {
  const value = text.startsWith('"') ? quotedKey(text) : LITERAL.test(text) ? JSON.parse(text) : text;
  return value === undefined ? undefined : selectorStep({ field, value });
}

function formatSelector({ field, value }: Selector): string {
  const plain = typeof value === "string" && PLAIN_NAME.test(value) && !LITERAL.test(value);
  return `[${field}=${plain ? value : JSON.stringify(value)}]`;
}

function readStep([token, quoted, name, field, value = ""]: RegExpExecArray): Step | undefined {
  if (field !== undefined) return readSelector(field, value);
  if (quoted !== undefined) return quotedKey(quoted);
  return token === "[]" ? ITEM : name === "*" ? VALUE : name;
}

/**
 * Reads `a.b`, `a[]`, `a.*`, `a["x.y/z"]` and `a[name=x]`. The empty text is the empty path.
 *
 * @example
 * formatPath(parsePath("spec.ports[].name").slice(0, 2)); // "spec.ports"
 */
export function parsePath(text: string): Path {
  if (typeof text !== "string") throw new DefinitionError('A path must be a string, such as "spec.replicas".');
  const steps: Step[] = [];
  for (let at = 0; at < text.length; at = TOKEN.lastIndex) {
    TOKEN.lastIndex = at;
    const token = text[0] === "." ? null : TOKEN.exec(text);
    const step = token ? readStep(token) : undefined;
    if (step === undefined) {
      throw new DefinitionError(
        `${JSON.stringify(text)} is not a path (at character ${at + 1}). ` +
          'Write a.b for a field, a[] for every item, a.* for every map value, a["x.y/z"] for an awkward key, ' +
          'and a[name=x] or a[name="x.y"] for one item.',
      );
    }
    steps.push(step);
  }
  return steps;
}

/**
 * The text that `parsePath` reads, with a list's index in brackets.
 *
 * @example
 * formatPath(["spec", "ports", 0, "example.com/name"]); // 'spec.ports[0]["example.com/name"]'
 */
export function formatPath(path: Path): string {
  let text = "";
  for (const step of path) {
    const selector = selectorOf(step);
    if (selector) text += formatSelector(selector);
    else if (step === ITEM) text += "[]";
    else if (step !== VALUE && (typeof step === "number" || !PLAIN_NAME.test(step)))
      text += `[${JSON.stringify(step)}]`;
    else text += `${text && "."}${step === VALUE ? "*" : step}`;
  }
  return text;
}

export function isWildcard(step: Step): boolean {
  return step === ITEM || step === VALUE;
}

/** The part of a pattern that names one place: all of it, or the first list or map whose members it ranges over. */
export function beforeWildcard(path: Path): Path {
  const wildcard = path.findIndex(isWildcard);
  return wildcard < 0 ? path : path.slice(0, wildcard);
}

/** It compares from the end, where the paths of one schema differ most. So does `matchesPrefix`. */
export function startsWith(path: Path, prefix: Path): boolean {
  let depth = prefix.length;
  while (depth > 0 && prefix[depth - 1] === path[depth - 1]) depth--;
  return depth === 0;
}

export function samePath(a: Path, b: Path): boolean {
  return a.length === b.length && startsWith(a, b);
}

/** A wildcard stands for any index, selector or key. */
export function matchesStep(step: Step, wanted: Step): boolean {
  if (wanted === ITEM) return typeof step === "number" ? step !== VALUE : isSelector(step);
  return step === wanted || (wanted === VALUE && typeof step === "string");
}

/** Like `startsWith`, but the pattern may have wildcards. */
export function matchesPrefix(path: Path, pattern: Path, matches: typeof matchesStep = matchesStep): boolean {
  if (pattern.length > path.length) return false;
  let depth = pattern.length;
  while (depth > 0 && matches(path[depth - 1] as Step, pattern[depth - 1] as Step)) depth--;
  return depth === 0;
}

/** The path with `[]` in place of each index. */
export function asPattern(path: Path): Path {
  return path.map((step) => (typeof step === "number" && step >= 0 ? ITEM : step));
}

/** The path with `[]` in place of each item selector. */
export function withoutSelectors(path: Path): Path {
  return path.map((step) => (isSelector(step) ? ITEM : step));
}

/** `[name=web]` in a path: the item of a list whose `field` has this value. */
export interface Selector {
  readonly field: string;
  readonly value: string | number | boolean;
}

// A selector is a step of a path, and steps are strings and numbers so that they compare with `===`. It is therefore
// encoded as a string that starts with NUL. Only a list takes it for a selector: to a map it is a key like any other.

export function selectorStep({ field, value }: Selector): string {
  return `\0${JSON.stringify([field, value])}`;
}

/** Undefined for any other step. */
export function selectorOf(step: string | number | undefined): Selector | undefined {
  if (typeof step !== "string" || step[0] !== "\0" || !step.startsWith('["', 1)) return undefined;
  try {
    const [field, value] = JSON.parse(step.slice(1));
    return { field, value };
  } catch {
    return undefined;
  }
}

export function isSelector(step: string | number | undefined): boolean {
  return selectorOf(step) !== undefined;
}

export function selects({ field, value }: Selector, item: Json | undefined): boolean {
  return getOwn(item, field) === value;
}

/** The index of the selected item, or -1. Where a key repeats the last item counts, as it does in a list map. */
export function selectedIndex(list: readonly Json[], selector: Selector): number {
  return list.findLastIndex((item) => selects(selector, item));
}
