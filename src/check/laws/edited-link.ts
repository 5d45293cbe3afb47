import { effectsOf, runsCode } from "../../core/convert/routes.ts";
import type { Conversion } from "../../core/convert/types.ts";
import { type Difference, differences } from "../../core/json/diff.ts";
import { beforeWildcard, isSelector, matchesPrefix, type Path } from "../../core/json/path.ts";
import { getAt } from "../../core/json/tree.ts";
import { equal, type Json, type JsonObject } from "../../core/json/value.ts";
import type { Counterpart } from "../../core/mapping/translate.ts";
import { placesOf } from "../../core/rules/effects.ts";

// What the rules say of a place of version A, and what the client of version B did there.

export type MaybeJson = Json | undefined;

export interface EditedLink {
  readonly conversion: Conversion;
  readonly from: string;
  readonly to: string;
  /** Whether any rule of the conversion is a `discard` or a `consume`. */
  readonly drops: boolean;
  /** The object in B, as read and as sent. */
  readonly read: JsonObject;
  readonly edited: JsonObject;
}

/** Generated objects have the same few paths again and again. */
const translations = new WeakMap<Conversion, Map<string, readonly Counterpart[]>>();

export function counterpartsOf({ conversion, from, to }: EditedLink, path: Path): readonly Counterpart[] {
  const known = translations.get(conversion) ?? new Map<string, readonly Counterpart[]>();
  const key = JSON.stringify([from, to, path]);
  const found = known.get(key) ?? conversion.translate(from, to, path);
  translations.set(conversion, known.set(key, found));
  return found;
}

/** What the client's version has at the counterparts of a place. */
export function seen(link: EditedLink, when: "read" | "edited", path: Path): (Json | undefined)[] {
  return counterpartsOf(link, path).map((counterpart) => getAt(link[when], beforeWildcard(counterpart.path)));
}

export function isGone(link: EditedLink, path: Path): boolean {
  return seen(link, "edited", path).every((value) => value === undefined);
}

/** `old` is the place's path before the edit. */
export function unchangedForClient(link: EditedLink, { old, path }: { old: Path; path: Path }): boolean {
  const edited = seen(link, "edited", path);
  return seen(link, "read", old).every((value, index) => equal(value, edited[index]));
}

export function fillsOf({ conversion, from, to }: EditedLink): { path: Path; value: unknown }[] {
  return effectsOf(conversion, "supply", from, to).filter(({ version }) => version === from);
}

/** Whether a rule names a selected item of this list. */
export function selectsFrom({ conversion, from, to }: EditedLink, list: Path): boolean {
  return effectsOf(conversion, "pair", from, to)
    .flatMap(placesOf)
    .some(
      ({ version, path }) =>
        version === from && isSelector(path[list.length]) && matchesPrefix(list, path.slice(0, list.length)),
    );
}

/** Code may move a parent that no rule does, so any object or list that the client deleted may have been that one. */
export function mayBeDeletedThroughCode({ conversion, from, to, read, edited }: EditedLink): boolean {
  const deleted = ({ before, after }: Difference): boolean => typeof before === "object" && after === undefined;
  return (
    runsCode(conversion, from, to) &&
    differences(read, edited, "byIndex").some((one) => deleted(one) || Array.isArray(one.before))
  );
}
