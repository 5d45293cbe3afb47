import { childSchema, type Schema } from "../../core/crd/schema.ts";
import type { Path, Step } from "../../core/json/path.ts";
import { keysOf, stepInto } from "../../core/json/tree.ts";
import { equal, isObject, type Json } from "../../core/json/value.ts";

type Maybe = Json | undefined;

/** One place of the version in which the client works. */
export interface ClientViews {
  /** What the client read. */
  readonly read: Maybe;
  /** What it sent. */
  readonly sent: Maybe;
  /** What is left of that after the rules alone took it to the other version and back. */
  readonly expressible: Maybe;
  /** What the other version's own fields, with the hidden ones restored, now say. */
  readonly shown: Maybe;
}

/** Whether a value says no more than its absence does. */
function saysNothing(schema: Schema | undefined, value: Maybe): boolean {
  if (value === undefined || equal(value, schema?.default)) return true;
  // The API server prunes it.
  if (value === null) return schema !== undefined && !schema.nullable;
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) && keysOf(value).every((key) => saysNothing(schema && childSchema(schema, key), value[key]));
}

function alike(schema: Schema | undefined, a: Maybe, b: Maybe): boolean {
  if (equal(a, b) || (saysNothing(schema, a) && saysNothing(schema, b))) return true;
  const lists = Array.isArray(a) && Array.isArray(b) && a.length === b.length;
  if (!lists && !(isObject(a) && isObject(b))) return false;
  const steps: Step[] = lists ? [...a.keys()] : keysOf(a, b);
  return steps.every((step) => alike(schema && childSchema(schema, step), stepInto(a, step), stepInto(b, step)));
}

/** The first place at which restoring has changed what the client sent, as far as the other version can express it. */
export function overriddenPlace(schema: Schema | undefined, views: ClientViews): Path | undefined {
  const { read, sent, expressible, shown } = views;
  if (alike(schema, shown, sent) || alike(schema, shown, expressible)) return undefined;
  const three = [sent, expressible, shown];
  let steps: Step[];
  if (three.every((value) => value === undefined || isObject(value))) steps = keysOf(...three);
  else if (Array.isArray(sent) && three.every((value) => Array.isArray(value) && value.length === sent.length)) {
    steps = [...sent.keys()];
  } else {
    // Where the rules cannot carry what was sent, any result is fair but the stale one.
    const stale = typeof shown !== "object" && equal(shown, read);
    return stale || alike(schema, sent, expressible) ? [] : undefined;
  }
  for (const step of steps) {
    const below = overriddenPlace(schema && childSchema(schema, step), {
      read: stepInto(read, step),
      sent: stepInto(sent, step),
      expressible: stepInto(expressible, step),
      shown: stepInto(shown, step),
    });
    if (below) return [step, ...below];
  }
  return undefined;
}
