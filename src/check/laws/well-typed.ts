import type { Conversion } from "../../core/convert/types.ts";
import { ANY, acceptsType, childSchema, type Schema, schemaAt } from "../../core/crd/schema.ts";
import { beforeWildcard, formatPath, type Path, samePath } from "../../core/json/path.ts";
import { eachLeaf, getAt, keysOf, putAt } from "../../core/json/tree.ts";
import { equal, getOwn, isObject, type Json, type JsonObject } from "../../core/json/value.ts";
import { withoutPreserved } from "../../index.ts";
import { type Fault, show } from "./violation.ts";

type Fits = (schema: Schema | undefined, value: unknown) => boolean;

/** The first place in a value that does not fit its schema, which is undefined for a field that would be pruned. */
export function firstMisfit(schema: Schema | undefined, value: unknown, fits: Fits): Path | undefined {
  if (!fits(schema, value)) return [];
  if (typeof value !== "object" || value === null || schema === undefined || schema === ANY) return undefined;
  for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    const below = firstMisfit(childSchema(schema, step), child, fits);
    if (below) return [step, ...below];
  }
  return undefined;
}

const isStorable: Fits = (schema, value) => schema !== undefined && acceptsType(schema, value);

/**
 * A server-side apply may send `spec: null` whatever the schema says, and a round trip must give it back. So a null at
 * this place of the output is no fault if it is the spec, or was carried here from a place where the input had such a null.
 */
function isEmptiedSpec(conversion: Conversion, input: JsonObject, to: string, path: Path): boolean {
  const from = String(input.apiVersion);
  const origins = conversion.translate(to, from, path).map((origin) => beforeWildcard(origin.path));
  const wasEmptied = (origin: Path): boolean =>
    getAt(input, origin) === null && !schemaAt(conversion.schema(from), origin)?.nullable;
  const isSpec = [path, ...origins].some((place) => samePath(place, ["spec"]));
  return origins.some(wasEmptied) || (isSpec && (input.spec === null || withoutPreserved(input) !== input));
}

/** Law 4, and what the API server demands of every converted object. */
export function typeFault(
  conversion: Conversion,
  input: JsonObject,
  output: JsonObject,
  to: string,
): Fault | undefined {
  const fault = (path: Path, problem: string): Fault => {
    const message = `the result has ${show(getAt(output, path))} at ${formatPath(path)}, ${problem}`;
    return { law: 4, path, message };
  };
  if (output.apiVersion !== `${conversion.group}/${to}`) return fault(["apiVersion"], `not ${to}`);
  if (output.kind !== input.kind) return fault(["kind"], "which must not change");
  if (!isObject(output.metadata)) return fault(["metadata"], "which the API server needs");
  for (const key of output.metadata === input.metadata ? [] : keysOf(input.metadata, output.metadata)) {
    if (key === "labels" || key === "annotations" || equal(getOwn(input.metadata, key), output.metadata[key])) continue;
    return fault(["metadata", key], "which must not change");
  }
  let path = firstMisfit(conversion.schema(to), output, isStorable);
  if (path && getAt(output, path) === null && isEmptiedSpec(conversion, input, to, path)) {
    path = firstMisfit(conversion.schema(to), putAt(output, path, undefined), isStorable);
  }
  return path && fault(path, `which ${to} does not allow`);
}

/** Law 6: an int64 that was rounded in the output. A round trip would not show it, since the exact value is preserved. */
export function roundingFault(input: JsonObject, output: JsonObject): Fault | undefined {
  let fault: Fault | undefined;
  const unsafe = (value: Json): boolean => typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  const holdsUnsafe = (value: Json): boolean =>
    typeof value === "object" && value !== null ? Object.values(value).some(holdsUnsafe) : unsafe(value);
  if (!holdsUnsafe(output)) return undefined;
  eachLeaf(input, (exact) => {
    eachLeaf(typeof exact === "bigint" ? output : undefined, (rounded, path) => {
      if (!unsafe(rounded) || rounded !== Number(exact)) return;
      fault ??= { law: 6, path: [...path], message: `${exact} is rounded at ${formatPath(path)}; keep it a bigint` };
    });
  });
  return fault;
}
