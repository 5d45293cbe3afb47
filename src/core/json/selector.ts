import { getOwn, type Json } from "./value.ts";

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
