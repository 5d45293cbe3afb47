import type { Conversion } from "../../core/convert/types.ts";
import { withDefaults, withoutDefaults } from "../../core/crd/defaults.ts";
import { ANY, childSchema, type Schema, schemaAt } from "../../core/crd/schema.ts";
import { formatPath, ITEM, type Path, type Step, samePath, VALUE } from "../../core/json/path.ts";
import { getAt, keysOf, putAt, stepInto, updateAt } from "../../core/json/tree.ts";
import { equal, isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { withoutDiscarded, withoutPreserved } from "../../index.ts";
import type { Request, Work } from "../running/driver.ts";
import type { EditedLink } from "./edited-link.ts";
import { judgeHiddenFields } from "./hidden-fields.ts";
import { type Fault, show } from "./violation.ts";

function* defaultsOf(schema: Schema | undefined, path: Path): Generator<[Path, Json]> {
  if (schema === undefined) return;
  const children: [Step, Schema | undefined][] = [
    ...(schema.properties ?? []),
    [VALUE, schema.values],
    [ITEM, schema.items],
  ];
  for (const [step, child] of children) yield* defaultsOf(child, [...path, step]);
  if (schema.default !== undefined) yield [path, schema.default];
}

/** The object of `to` less what a server may have defaulted: there, or in a version beyond it as seen from `from`. */
export function withoutAnyDefaults(conversion: Conversion, from: string, to: string, object: JsonObject): JsonObject {
  const schema = conversion.schema(to);
  let rest: Json = withoutDefaults(schema, object);
  for (const beyond of conversion.versions) {
    if (beyond === to || !conversion.route(beyond, from)?.includes(to)) continue;
    for (const [place, preset] of defaultsOf(conversion.schema(beyond), [])) {
      for (const { path, codecs } of conversion.translate(beyond, to, place)) {
        const target = schemaAt(schema, path) ?? ANY;
        const value = codecs.reduce<Json | undefined>(
          (inner, codec) => (inner === undefined ? inner : codec.up(inner, target)),
          preset,
        );
        rest = updateAt(rest, path, (old) => (equal(old, value) ? undefined : old)) ?? rest;
      }
    }
  }
  return rest as JsonObject;
}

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

function byRules(object: JsonObject, to: string): Request {
  return { object, to, preserve: false };
}

/** An object of A less what the link discards, which a `fill` may have supplied and which no law covers. */
function kept({ conversion, to, drops }: EditedLink, object: JsonObject): JsonObject {
  return drops ? withoutDiscarded(conversion, object, to) : object;
}

/** The objects of version A; see `PlaceViews`. */
type SourceObjects = Readonly<Record<"source" | "held" | "sent" | "result", JsonObject>>;

/** Every fault of law 2, where `level` makes objects of B equal that differ only by the server's defaults. */
function* faultsOf(
  link: EditedLink,
  sides: SourceObjects,
  shown: JsonObject,
  level: (object: JsonObject) => JsonObject,
): Work<Fault[]> {
  const { conversion, from, to } = link;
  const { source, held, sent, result } = sides;
  const [read, edited] = [level(link.read), level(link.edited)];
  const found: Fault[] = [];

  if (!equal(result, sent) && !equal(shown, link.edited)) {
    const expressible = level(yield byRules(sent, to));
    const path = overriddenPlace(conversion.schema(to), { read, sent: edited, expressible, shown: level(shown) });
    if (path) {
      const values = `the client sent ${show(getAt(edited, path))}, and ${from} says ${show(getAt(shown, path))}`;
      found.push({ law: 2, path, message: `a hidden field overrides ${formatPath(path)} of ${to}: ${values}` });
    }
  }

  const before = equal(read, link.read) ? held : kept(link, yield byRules(read, from));
  const after = equal(edited, link.edited) ? sent : kept(link, yield byRules(edited, from));
  const { faults, losses } = judgeHiddenFields(
    { ...link, read, edited },
    { source, held, sent, result, before, after },
  );
  found.push(...faults.map((fault) => ({ ...fault, message: `in ${from}, ${fault.message}` })));

  for (const { path, value } of losses) {
    const fuller = yield byRules(putAt(result, path, value) as JsonObject, to);
    if (!equal(level(fuller), level(shown))) continue;
    const values = `${show(value)} became ${show(getAt(result, path))}`;
    found.push({ law: 2, path, message: `${formatPath(path)} of ${from} was not touched, and yet ${values}` });
  }
  return found;
}

/**
 * Law 2 on one link, given the source in A, the object in B before and after the edit, and the result in A; and law 7,
 * given whether the link added annotations. Each is stripped first, since an overridden edit would hide in them.
 */
export function* editFault(
  step: EditedLink,
  source: JsonObject,
  restored: JsonObject,
  annotated: boolean,
): Work<Fault | undefined> {
  const { conversion, from, to } = step;
  const link = { ...step, read: withoutPreserved(step.read), edited: withoutPreserved(step.edited) };
  const result = kept(link, withoutPreserved(restored));
  const sent = kept(link, yield byRules(link.edited, from));
  // Without annotations, the way back of what was read is the round trip, which law 1 has compared with the source.
  const lossless = link.read === step.read && !link.drops;
  const held = lossless ? source : kept(link, yield byRules(link.read, from));
  if (equal(source, held)) {
    if (annotated) return { law: 7, message: `the object loses nothing in ${to}, and yet it gets an annotation` };
    if (equal(result, sent)) return undefined;
  }
  const sides = { source, held, sent, result };
  const shown = yield byRules(result, to);

  // "A value equal to a default counts as unedited" can be read by adding defaults or by removing them. The two differ
  // where an edit adds or deletes a default's parent, and only what is wrong by both readings is a fault.
  const adding = yield* faultsOf(link, sides, shown, (object) => withDefaults(conversion.schema(to), object));
  if (adding.length === 0) return undefined;
  const removing = yield* faultsOf(link, sides, shown, (object) => withoutAnyDefaults(conversion, from, to, object));
  return adding.find(({ path }) => removing.some((other) => samePath(other.path ?? [], path ?? [])));
}
