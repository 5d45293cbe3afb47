import { ConversionError, type FailurePlace, isConversionError } from "../errors.ts";
import type { JsonObject } from "../json/value.ts";
import { copiedFieldsOf, withCopiedFields } from "../mapping/copied-fields.ts";
import { acceptDraft } from "../mapping/custom.ts";
import type { Table } from "../mapping/table.ts";
import type { ExternalLink } from "../rules/links.ts";
import type { SourceNode } from "./source-node.ts";

/** One way along a link, ready to run. */
export interface Direction {
  readonly from: string;
  readonly to: string;
  readonly table: Table;
  readonly external: ExternalLink | undefined;
  /** The opposite way, without which nothing can be preserved. */
  readonly reverse: Direction | undefined;
  /** Runs the rules, with `unfilled` all but `fill`. For an external link, which has none, it copies by path. */
  readonly map: (object: JsonObject, unfilled?: boolean) => JsonObject;
  /** An object of the target version, less what the API server would not store as it is. */
  readonly storable: (object: JsonObject) => JsonObject;
  /** An object of the source version, with each value under `normalize` spelled as the way back would. */
  readonly withNormalSpellings: (object: JsonObject) => JsonObject;
  /** The root of what preservation knows of the source version. */
  readonly root: SourceNode;
  /** An object of the target version, less every value that is derived, or that an API server may have defaulted. */
  readonly withoutDefaults: (object: JsonObject) => JsonObject;
}

/** An object that waits for an external link. */
export interface ExternalStep {
  readonly link: ExternalLink;
  readonly object: JsonObject;
}

/** Work that stops for each external link, so that one code serves `convert` and `convertAsync`. */
export type Steps<T> = Generator<ExternalStep, T, JsonObject>;

/** Adds to a failure what it does not yet say of its place. */
export function locate(error: unknown, place: FailurePlace): unknown {
  if (!isConversionError(error)) return error;
  const known = Object.fromEntries(Object.entries(error.place).filter(([, part]) => part !== undefined));
  const located = new ConversionError(error.reason, {
    ...place,
    ...known,
    detail: error.detail,
    retryAfter: error.retryAfter,
  });
  const frames = error.stack?.slice(error.stack.indexOf(error.message) + error.message.length) ?? "";
  located.stack = `${located.name}: ${located.message}${frames}`;
  return located;
}

export function labelOf({ from, to }: Direction): string {
  return `${from} -> ${to}`;
}

/** Converts along one direction, preserving nothing. */
export function* runDirection(direction: Direction, object: JsonObject, unfilled?: boolean): Steps<JsonObject> {
  try {
    const mapped = direction.map(object, unfilled);
    if (direction.external === undefined) return direction.storable(mapped);
    const draft = yield { link: direction.external, object };
    const accepted = acceptDraft(direction.table.target.schema, draft, mapped);
    return direction.storable(withCopiedFields(copiedFieldsOf(direction.table, object), object, accepted));
  } catch (error) {
    throw locate(error, { link: labelOf(direction) });
  }
}

/** The same for an object that no client sent. An author's code may refuse it, which proves nothing and gives undefined. */
export function* tryDirection(
  direction: Direction,
  object: JsonObject,
  unfilled?: boolean,
): Steps<JsonObject | undefined> {
  try {
    return yield* runDirection(direction, object, unfilled);
  } catch (error) {
    if (!isConversionError(error) || error.retryAfter !== undefined) throw error;
    return undefined;
  }
}
