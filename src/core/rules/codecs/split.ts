import { acceptsType, childSchema, type Schema } from "../../crd/schema.ts";
import { DefinitionError } from "../../errors.ts";
import { ITEM, type Step } from "../../json/path.ts";
import { getOwn, isObject, type Json } from "../../json/value.ts";
import { resolveBelow } from "../resolve-path.ts";
import type { BuiltCodec } from "./definition.ts";
import { defineCodec } from "./definition.ts";
import { isInt32 } from "./fraction.ts";

/** A part is a number where its field wants one, as the port of an address. */
function typed(part: string, target: Schema, step: Step): Json {
  const field = childSchema(target, step);
  if (!field || acceptsType(field, part) || !/^-?\d{1,15}(?:\.\d+)?$/.test(part)) return part;
  return isInt32(field) && Number(part) !== (Number(part) | 0) ? part : Number(part);
}

/** Joined and split again, a part that holds the separator becomes several, and that is more than another spelling. */
function sameParts(a: readonly Json[], b: readonly Json[]): boolean {
  return a.length === b.length && a.every((part, index) => String(part) === String(b[index]));
}

/**
 * A string against its parts: a list, or with `names` an object, which needs exactly that many parts.
 * `absent` is the part that stands for a missing field, such as `*` in a cron schedule.
 *
 * @example
 * move("spec.address", "spec.server", split(":", ["host", "port"])); // "db:80" and { host: "db", port: 80 }
 */
export function split<Names extends readonly string[] | undefined = undefined>(
  separator: string,
  names?: Names,
  options: { absent?: string } = {},
): BuiltCodec<string, Names extends undefined ? unknown[] : object> {
  if (typeof separator !== "string" || separator === "") {
    throw new DefinitionError('split needs a separator, as in split(",").');
  }
  const { absent = "" } = options;
  const join = (parts: Json[]): string | undefined =>
    parts.some((part) => typeof part === "object") ? undefined : parts.join(separator);
  if (names === undefined) {
    return defineCodec("split", [separator], {
      types: ["string", "array"],
      sameValue: (a, b) => !Array.isArray(a) || sameParts(a, b as Json[]),
      up(text, target) {
        if (typeof text !== "string") return undefined;
        return text === "" ? [] : text.split(separator).map((part) => typed(part, target, ITEM));
      },
      down: (parts) => (Array.isArray(parts) ? join(parts) : undefined),
    });
  }
  const partsOf = (fields: Json): Json[] => names.map((name) => getOwn(fields, name) ?? absent);
  return defineCodec("split", [separator, [...names], absent], {
    sameValue: (a, b) => !isObject(a) || sameParts(partsOf(a), partsOf(b)),
    types: ["string", "object"],
    structure: { kind: "textToFields", fields: names },
    check(_text, object) {
      for (const name of names) resolveBelow(object, name);
    },
    up(text, target) {
      const parts = typeof text === "string" ? text.split(separator) : [];
      if (parts.length !== names.length) return undefined;
      const present = (name: string, index: number): [string, Json][] =>
        parts[index] === absent ? [] : [[name, typed(parts[index] as string, target, name)]];
      return Object.fromEntries(names.flatMap(present));
    },
    down: (fields) => (isObject(fields) ? join(partsOf(fields)) : undefined),
  });
}
