import type { Conversion } from "../../core/convert/types.ts";
import { acceptsType, childSchema, type Schema, schemaAt } from "../../core/crd/schema.ts";
import { beforeWildcard, formatPath, ITEM, type Path, samePath } from "../../core/json/path.ts";
import { eachLeaf, getAt, keysOf, putAt } from "../../core/json/tree.ts";
import { equal, getOwn, isObject, isOwn, type Json, type JsonObject } from "../../core/json/value.ts";
import { withoutPreserved } from "../../index.ts";
import { type Fault, show } from "./violation.ts";

function misfit(schema: Schema | undefined, value: Json): Path | undefined {
  if (schema === undefined || !acceptsType(schema, value)) return [];
  if (typeof value !== "object" || value === null || (schema.type === "any" && !schema.properties)) return undefined;
  if (Array.isArray(value)) {
    const items = childSchema(schema, ITEM);
    for (let index = 0; index < value.length; index++) {
      const below = misfit(items, value[index] as Json);
      if (below) return [index, ...below];
    }
    return undefined;
  }
  for (const key in value) {
    const below = isOwn(value, key) && misfit(childSchema(schema, key), value[key] as Json);
    if (below) return [key, ...below];
  }
  return undefined;
}

/**
 * A server-side apply may send `spec: null`, whatever the schema says, and a round trip has to give it back. Tells whether a
 * null in the output is that one: in its place, or where the rules have carried it.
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
    return {
      law: 4,
      path,
      message: `the result has ${show(getAt(output, path))} at ${formatPath(path)}, ${problem}`,
    };
  };
  if (output.apiVersion !== `${conversion.group}/${to}`) return fault(["apiVersion"], `not ${to}`);
  if (output.kind !== input.kind) return fault(["kind"], "which must not change");
  if (!isObject(output.metadata)) return fault(["metadata"], "which the API server needs");
  for (const key of output.metadata === input.metadata ? [] : keysOf(input.metadata, output.metadata)) {
    if (key === "labels" || key === "annotations" || equal(getOwn(input.metadata, key), output.metadata[key])) continue;
    return fault(["metadata", key], "which must not change");
  }
  let path = misfit(conversion.schema(to), output);
  if (path && getAt(output, path) === null && isEmptiedSpec(conversion, input, to, path)) {
    path = misfit(conversion.schema(to), putAt(output, path, undefined) as Json);
  }
  return path && fault(path, `which ${to} does not allow`);
}

/** Law 6 on the way there: a round trip alone would pass, since the exact value is preserved. */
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
